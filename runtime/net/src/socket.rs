//! Opens a TCP or Unix socket to a database server.

use std::io;
use std::net::ToSocketAddrs;
use std::time::Duration;

use socket2::{Domain, SockAddr, Socket, TcpKeepalive, Type};

pub fn resolve(host: &str, port: u16) -> io::Result<Vec<SockAddr>> {
    Ok((host, port).to_socket_addrs()?.map(SockAddr::from).collect())
}

/// Reads time out as the connection does, until sign-in lifts that.
pub fn open(address: &SockAddr, timeout: Option<Duration>, keepalive_after: Option<Duration>) -> io::Result<Socket> {
    let socket = Socket::new(address.domain(), Type::STREAM, None)?;
    let is_tcp = address.domain() != Domain::UNIX;
    match timeout.filter(|_| is_tcp) {
        Some(timeout) => socket.connect_timeout(address, timeout)?,
        None => socket.connect(address)?,
    }
    socket.set_read_timeout(timeout)?;
    if is_tcp {
        socket.set_tcp_nodelay(true)?;
        match keepalive_after.map(|time| TcpKeepalive::new().with_time(time)) {
            // Windows takes both times at once, and would get zero for one that is not given.
            #[cfg(windows)]
            Some(keepalive) => socket.set_tcp_keepalive(&keepalive.with_interval(Duration::from_secs(1)))?,
            #[cfg(not(windows))]
            Some(keepalive) => socket.set_tcp_keepalive(&keepalive)?,
            None => socket.set_keepalive(true)?,
        }
    }
    Ok(socket)
}

/// Systems differ in which of these a socket's timeout gives.
pub fn is_timeout(error: &io::Error) -> bool {
    matches!(error.kind(), io::ErrorKind::WouldBlock | io::ErrorKind::TimedOut)
}
