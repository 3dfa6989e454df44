//! A request's body on its way out, and a response's on its way in.

use std::io::{self, Read};
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::{Duration, Instant};

use bytes::Bytes;
use http_body::{Body, Frame, SizeHint};
use parking_lot::Mutex;

use super::Interrupt;
use super::failure::{SILENT, root_cause};

/// Small enough that a slow upload still shows progress.
const FRAME_BYTES: usize = 64 << 10;

/// Knows whether any of it has left. No service acts on a request before it has some of the body.
#[derive(Clone)]
pub(super) struct Outgoing(Arc<Mutex<Progress>>);

struct Progress {
    unsent: Bytes,
    last_sent: Option<Instant>,
    is_withdrawn: bool,
}

impl Outgoing {
    pub fn new(bytes: Bytes) -> Self {
        Self(Arc::new(Mutex::new(Progress { unsent: bytes, last_sent: None, is_withdrawn: false })))
    }

    pub fn last_sent(&self) -> Option<Instant> {
        self.0.lock().last_sent
    }

    /// Lets no more of it leave, and says whether some has. Its connection lives on another thread, and could else
    /// send it after the request was judged unsent.
    pub fn withdraw(&self) -> bool {
        let mut progress = self.0.lock();
        progress.is_withdrawn = true;
        progress.last_sent.is_some()
    }
}

impl Body for Outgoing {
    type Data = Bytes;
    type Error = io::Error;

    fn poll_frame(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<Option<io::Result<Frame<Bytes>>>> {
        let mut progress = self.0.lock();
        Poll::Ready(match progress.unsent.len().min(FRAME_BYTES) {
            0 => None,
            _ if progress.is_withdrawn => Some(Err(io::Error::other("the request was withdrawn"))),
            size => {
                progress.last_sent = Some(Instant::now());
                Some(Ok(Frame::data(progress.unsent.split_to(size))))
            }
        })
    }

    fn is_end_stream(&self) -> bool {
        self.0.lock().unsent.is_empty()
    }

    fn size_hint(&self) -> SizeHint {
        SizeHint::with_exact(self.0.lock().unsent.len() as u64)
    }
}

/// Blocks for each part as it is read.
pub(super) struct Incoming {
    pub response: reqwest::Response,
    pub unread: Bytes,
    pub interrupt: Interrupt,
    pub read_timeout: Duration,
}

impl Read for Incoming {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        while self.unread.is_empty() {
            let (limit, next) = (self.read_timeout, self.response.chunk());
            match self.interrupt.run(async { tokio::time::timeout(limit, next).await }).map_err(io::Error::other)? {
                Ok(Ok(Some(chunk))) => self.unread = chunk,
                Ok(Ok(None)) => return Ok(0),
                Ok(Err(error)) => return Err(io::Error::other(root_cause(&error))),
                Err(_) => return Err(io::Error::other(SILENT)),
            }
        }
        let part = self.unread.split_to(buffer.len().min(self.unread.len()));
        buffer[..part.len()].copy_from_slice(&part);
        Ok(part.len())
    }
}
