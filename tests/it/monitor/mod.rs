//! Status, alerts, health and the dashboard.
