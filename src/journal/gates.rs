//! Gate results and deploys.
