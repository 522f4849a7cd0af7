//! A review as SARIF and as GitHub annotations.
