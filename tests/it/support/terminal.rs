//! A terminal for programs that behave differently in one.

use std::fs::File;
use std::os::fd::FromRawFd;
use std::ptr::null_mut;

/// The two ends of a new terminal: the person's and the program's.
#[expect(unsafe_code, reason = "std cannot open a terminal")]
pub fn terminal() -> (File, File) {
    unsafe extern "C" {
        fn openpty(outer: &mut i32, inner: &mut i32, _: *mut u8, _: *mut u8, _: *mut u8) -> i32;
    }
    let (mut outer, mut inner) = (0, 0);
    // SAFETY: the last three arguments may be null, and both descriptors are new.
    unsafe {
        assert_eq!(openpty(&mut outer, &mut inner, null_mut(), null_mut(), null_mut()), 0);
        (File::from_raw_fd(outer), File::from_raw_fd(inner))
    }
}
