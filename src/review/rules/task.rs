//! Work on a thread of its own, which is left behind if it takes too long. Nothing can stop a
//! thread from outside, and no rule should have to watch the clock.

use std::convert::Infallible;
use std::sync::mpsc::{Receiver, RecvTimeoutError, channel};
use std::thread::{self, JoinHandle};
use std::time::Duration;

/// Room for rules that walk deeply nested code.
const STACK_SIZE: usize = 32 << 20;

pub struct Task {
    ended: Receiver<Infallible>,
    thread: Option<JoinHandle<()>>,
}

impl Task {
    /// If the system refuses a thread, the work is done here and now.
    pub fn start(work: impl Fn() + Clone + Send + 'static) -> Self {
        let (alive, ended) = channel();
        let (builder, own) = (thread::Builder::new().stack_size(STACK_SIZE), work.clone());
        let started = builder.spawn(move || {
            let _alive = alive;
            own();
        });
        Self { ended, thread: started.inspect_err(|_| work()).ok() }
    }

    /// Once this is true, the work has dropped all that it held.
    pub fn ends_within(&mut self, time: Duration) -> bool {
        if self.ended.recv_timeout(time) == Err(RecvTimeoutError::Timeout) {
            return false;
        }
        if let Some(Err(panic)) = self.thread.take().map(JoinHandle::join) {
            std::panic::resume_unwind(panic);
        }
        true
    }
}
