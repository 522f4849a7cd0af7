//! Only the gated tree is deployed, whatever is killed or switched meanwhile.
