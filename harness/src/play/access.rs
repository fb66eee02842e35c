//! Decides which requests the server answers.
//!
//! Any web page can make a browser call a local port, so listening on loopback is no protection by
//! itself.

use std::net::IpAddr;

use avrig_config::diagnostic::{Diagnostic, Result};

const MIN_TOKEN_LENGTH: usize = 12;

/// The host names and the token that a request must match.
pub(crate) struct AccessControl {
    is_loopback: bool,
    /// The host names to answer to, besides `localhost` and IP addresses.
    names: Vec<String>,
    /// The secret that a request's query must hold, if one is needed.
    pub token: Option<String>,
}

impl AccessControl {
    /// Makes the rules for a server on `address`.
    ///
    /// Beyond loopback, or with further host names, there is always a token: a random one if none
    /// is given.
    pub fn new(address: IpAddr, names: &[String], token: Option<&str>) -> Result<Self> {
        let token = match token {
            Some(token)
                if token.len() < MIN_TOKEN_LENGTH
                    || !token
                        .bytes()
                        .all(|byte| byte.is_ascii_alphanumeric() || b"-_".contains(&byte)) =>
            {
                let diagnostic =
                    Diagnostic::new("this token is too short, or cannot stand in an address");
                return Err(diagnostic.help(format!("use at least {MIN_TOKEN_LENGTH} letters, digits, dashes and underscores, or leave it out to get one")));
            }
            Some(token) => Some(token.to_owned()),
            None if address.is_loopback() && names.is_empty() => None,
            None => {
                let mut bytes = [0; 16];
                getrandom::fill(&mut bytes).map_err(|error| {
                    Diagnostic::new(format!("cannot make a token: {error}"))
                        .help("give one with --token")
                })?;
                Some(format!("{:032x}", u128::from_le_bytes(bytes)))
            }
        };
        Ok(Self {
            is_loopback: address.is_loopback(),
            names: names.to_vec(),
            token,
        })
    }

    /// Returns whether a `Host` header names this server.
    ///
    /// This stops DNS rebinding, in which someone else's name is made to resolve to this machine.
    fn is_allowed_host(&self, host: &str) -> bool {
        let name = match host.rsplit_once(':') {
            Some((name, port)) if port.parse::<u16>().is_ok() => name,
            _ => host,
        };
        match name.trim_matches(['[', ']']).parse::<IpAddr>() {
            Ok(address) => address.is_loopback() || !self.is_loopback,
            Err(_) => self
                .names
                .iter()
                .map(String::as_str)
                .chain(["localhost"])
                .any(|known| known.eq_ignore_ascii_case(name)),
        }
    }

    /// Returns why a request with these headers and this query is refused, or `None` if it is
    /// allowed.
    pub(super) fn refusal(
        &self,
        host: Option<&str>,
        origin: Option<&str>,
        query: &str,
    ) -> Option<&'static str> {
        let Some(host) = host.filter(|host| self.is_allowed_host(host)) else {
            return Some(
                "This host name is not allowed. Use the address that avrig printed, or pass --allow-host.",
            );
        };
        if origin.is_some_and(|origin| {
            origin
                .strip_prefix("http://")
                .is_none_or(|origin| !origin.eq_ignore_ascii_case(host))
        }) {
            return Some("Pages from elsewhere are not allowed.");
        }
        let given = query
            .split('&')
            .find_map(|pair| pair.strip_prefix("token="))
            .unwrap_or_default();
        // Every byte is compared, so that the time taken gives nothing away.
        let is_right = |token: &String| {
            token.len() == given.len()
                && token
                    .bytes()
                    .zip(given.bytes())
                    .fold(0, |differ, (a, b)| differ | (a ^ b))
                    == 0
        };
        (!self.token.as_ref().is_none_or(is_right))
            .then_some("The token is missing or wrong. Use the address that avrig printed.")
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn beyond_loopback_a_token_is_made_and_needed() {
        let access = AccessControl::new([0, 0, 0, 0].into(), &[], None).unwrap();
        let query = format!("token={}", access.token.as_ref().unwrap());
        assert_eq!(access.refusal(Some("192.0.2.1:80"), None, &query), None);
        assert!(access.refusal(Some("192.0.2.1:80"), None, "").is_some());
        assert!(
            access
                .refusal(Some("elsewhere.example"), None, &query)
                .is_some()
        );
        assert_ne!(
            AccessControl::new([0, 0, 0, 0].into(), &[], None)
                .unwrap()
                .token,
            access.token
        );
    }
}
