//! A blocking finding blocks on every route.
