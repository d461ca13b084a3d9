//! The URL Standard. A URL is given as its parts, in the order of `PARTS` in `lib/internal/url/url.js`.

use url::{Url, quirks};

glowplug::bindings! {
    pub(super) static TABLE = {
        "parse" => |cx, text: String, base: Option<String>| {
            let parsed = base.map_or_else(|| Url::parse(&text), |base| Url::parse(&base)?.join(&text));
            parsed.ok().map(parts)
        },
        "update" => |cx, href: String, part: String, value: String| {
            Url::parse(&href).ok().and_then(|mut url| set(&mut url, &part, &value).ok().map(|()| parts(url)))
        },
        "domainToASCII" => |cx, domain: String| quirks::domain_to_ascii(&domain),
        "domainToUnicode" => |cx, domain: String| quirks::domain_to_unicode(&domain),
    };
}

fn parts(url: Url) -> Vec<String> {
    use quirks::{hash, host, hostname, href, origin, password, pathname, port, protocol, search, username};
    let (origin, url) = (origin(&url), &url);
    let head = [href(url), &origin, protocol(url), username(url), password(url), host(url), hostname(url), port(url)];
    head.into_iter().chain([pathname(url), search(url), hash(url)]).map(String::from).collect()
}

fn set(url: &mut Url, part: &str, value: &str) -> Result<(), ()> {
    match part {
        "protocol" => quirks::set_protocol(url, value)?,
        "username" => quirks::set_username(url, value)?,
        "password" => quirks::set_password(url, value)?,
        "host" => quirks::set_host(url, value)?,
        "hostname" => quirks::set_hostname(url, value)?,
        "port" => quirks::set_port(url, value)?,
        "pathname" => quirks::set_pathname(url, value),
        "search" => quirks::set_search(url, value),
        _ => quirks::set_hash(url, value),
    }
    Ok(())
}
