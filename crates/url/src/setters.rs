//! <https://url.spec.whatwg.org/#url-class>

use crate::escaping::{self, escaped};
use crate::parser::{split_port, split_scheme, without_line_breaks};
use crate::{Url, default_port, host, is_special};

/// By its name in JavaScript's `URL`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Part {
    Protocol,
    Username,
    Password,
    Host,
    Hostname,
    Port,
    Pathname,
    Search,
    Hash,
}

impl Url {
    /// Gives `false` if the part cannot have that value, and the URL is then as it was.
    pub fn set(&mut self, part: Part, value: &str) -> bool {
        let text = &*without_line_breaks(value);
        let after = |lead| without_line_breaks(value.strip_prefix(lead).unwrap_or(value));
        let is_hostless = self.host().is_empty() || self.is_file();
        match part {
            Part::Username | Part::Password | Part::Port if is_hostless => return false,
            Part::Host | Part::Hostname | Part::Pathname if self.has_opaque_path() => return false,
            Part::Protocol => return self.set_scheme(text).is_some(),
            Part::Username => self.username = escaped(value, &escaping::CREDENTIALS),
            Part::Password => self.password = escaped(value, &escaping::CREDENTIALS),
            Part::Host | Part::Hostname => return self.set_host(text, part == Part::Host).is_some(),
            Part::Port if value.is_empty() => self.port = None,
            Part::Port => return self.set_port(text).is_some(),
            Part::Pathname => self.read_path(text),
            Part::Search if value.is_empty() => self.query = None,
            Part::Search => self.read_query(&after('?')),
            Part::Hash => self.fragment = (!value.is_empty()).then(|| escaped(&after('#'), &escaping::FRAGMENT)),
        }
        true
    }

    fn set_scheme(&mut self, text: &str) -> Option<()> {
        let (scheme, _) = split_scheme(&[text, ":"].concat())?;
        let is_unfit_for_file = self.has_credentials() || self.port.is_some();
        let is_refused = is_special(&scheme) != self.is_special()
            || (scheme == "file" && is_unfit_for_file)
            || (self.is_file() && self.host().is_empty());
        self.scheme = Some(scheme).filter(|_| !is_refused)?;
        self.port.take_if(|port| Some(*port) == default_port(self.scheme.as_bytes()));
        Some(())
    }

    fn set_host(&mut self, text: &str, takes_port: bool) -> Option<()> {
        let is_slash = self.slash_test();
        let text = text.split(|character| is_slash(character) || "?#".contains(character)).next()?;
        if self.is_file() {
            return self.read_file_host(text);
        }
        let (host, port) = split_port(text);
        let needs_host = port.is_some() || self.port.is_some() || self.has_credentials();
        if (host.is_empty() && needs_host) || (port.is_some() && !takes_port) {
            return None;
        }
        self.host = Some(host::parse(host, self.is_special())?);
        // The host has changed even if the port is refused.
        port.and_then(|port| self.set_port(port));
        Some(())
    }

    /// Whatever follows the digits is ignored.
    fn set_port(&mut self, text: &str) -> Option<()> {
        self.read_port(text.split(|character: char| !character.is_ascii_digit()).next()?)
    }
}
