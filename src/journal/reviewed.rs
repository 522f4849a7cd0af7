//! Which commits and patches have been reviewed.
