//! Keeps other web sites from reading the scene through the user's browser.
//!
//! A site can make its own name lead to this machine, but the request then has that name as its `Host`.

use std::net::IpAddr;

use super::http::{Request, Status};

pub struct Guard {
    /// The name that the user gave.
    name: String,
    is_loopback: bool,
}

impl Guard {
    pub fn new(name: &str, listening_on: IpAddr) -> Self {
        Self { name: name.to_lowercase(), is_loopback: listening_on.is_loopback() }
    }

    /// Any port will do, since SSH and containers forward one to another.
    pub fn admit(&self, request: Request) -> Result<Request, Status> {
        let host = &*request.host;
        let name = host.rsplit_once(':').filter(|(_, port)| port.parse::<u16>().is_ok()).map_or(host, |(name, _)| name);
        let is_own = match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => name == "localhost" || name == self.name,
        };
        if !is_own {
            return Err(Status::forbidden(
                "Open this page by the address that was printed, or pass this name to --host.",
            ));
        }
        if request.origin.as_ref().is_some_and(|origin| origin.strip_prefix("http://") != Some(host)) {
            return Err(Status::forbidden("Only this server's own page may ask for its files."));
        }
        Ok(request)
    }
}
