//! One HTTP exchange, with a time limit and a bound on the reply. Errors never hold the URL's path.

use std::io::Read;
use std::time::Duration;

use anyhow::{Result, anyhow, ensure};
use ureq::http::{self, HeaderMap, Method, Uri};

use crate::clock::{self, Timestamp};

const REPLY_LIMIT: u64 = 16 << 20;

#[must_use]
pub struct Request {
    method: Method,
    url: String,
    headers: Vec<(String, String)>,
    body: Option<String>,
    timeout: Duration,
}

/// A reply of any status.
#[derive(Debug)]
pub struct Response {
    pub status: u16,
    pub body: String,
    /// From `retry-after-ms`, or `Retry-After` as seconds or a date.
    pub retry_after: Option<Duration>,
    pub content_type: String,
}

impl Request {
    pub fn get(url: &str) -> Self {
        let (url, timeout) = (url.to_owned(), Duration::from_secs(30));
        Self { method: Method::GET, url, headers: Vec::new(), body: None, timeout }
    }

    pub fn post(url: &str) -> Self {
        Self { method: Method::POST, ..Self::get(url) }
    }

    pub fn header(mut self, name: &str, value: &str) -> Self {
        self.headers.push((name.to_owned(), value.to_owned()));
        self
    }

    pub fn json(self, body: &serde_json::Value) -> Self {
        Self { body: Some(body.to_string()), ..self.header("Content-Type", "application/json") }
    }

    /// For the whole exchange. 30 seconds unless set.
    pub fn timeout(self, limit: impl Into<Duration>) -> Self {
        Self { timeout: limit.into(), ..self }
    }

    /// An error means that no whole reply came.
    pub fn send(&self) -> Result<Response> {
        let uri = self.url.trim().parse::<Uri>().ok();
        let uri = uri.filter(|uri| matches!(uri.scheme_str(), Some("http" | "https")));
        let uri =
            uri.ok_or_else(|| anyhow!("the URL is not a valid http:// or https:// address"))?;
        let host = uri.host().unwrap_or_default().to_owned();
        let mut config = ureq::Agent::config_builder()
            .http_status_as_error(false)
            .timeout_global(Some(self.timeout))
            .user_agent(concat!("jarvis/", env!("CARGO_PKG_VERSION")));
        if host == "localhost" || host == "[::1]" || host.starts_with("127.") {
            config = config.proxy(None);
        }
        // A redirect would hand a key in a header of ours to whichever host it names.
        if self.method != Method::GET || self.headers.iter().any(|(name, _)| name.ends_with("-key"))
        {
            config = config.max_redirects(0);
        }
        let agent = config.build().new_agent();
        let start = http::Request::builder().method(self.method.clone()).uri(uri);
        let request = self.headers.iter().fold(start, |it, (name, value)| it.header(name, value));
        let sent = match &self.body {
            Some(body) => agent.run(request.body(body.as_str())?),
            None => agent.run(request.body(())?),
        };
        let (head, body) = sent.map_err(|error| self.explain(&host, &error))?.into_parts();
        let mut bytes = Vec::new();
        let read = body.into_reader().take(REPLY_LIMIT + 1).read_to_end(&mut bytes);
        read.map_err(|error| anyhow!("the reply from {host} was cut short: {error}"))?;
        ensure!(bytes.len() as u64 <= REPLY_LIMIT, "the reply from {host} is over 16 MiB");
        Ok(Response {
            status: head.status.as_u16(),
            body: String::from_utf8_lossy(&bytes).into_owned(),
            retry_after: retry_after(&head.headers, clock::now()),
            content_type: header(&head.headers, "content-type").unwrap_or_default().to_owned(),
        })
    }

    fn explain(&self, host: &str, error: &ureq::Error) -> anyhow::Error {
        match error {
            ureq::Error::Timeout(_) => anyhow!("{host} timed out after {:?}", self.timeout),
            ureq::Error::BadUri(_) => anyhow!("the URL for {host} is not valid"),
            other => anyhow!("cannot reach {host}: {}", other.to_string().replace(&self.url, host)),
        }
    }
}

fn header<'a>(headers: &'a HeaderMap, name: &str) -> Option<&'a str> {
    headers.get(name)?.to_str().ok().map(str::trim)
}

fn retry_after(headers: &HeaderMap, now: Timestamp) -> Option<Duration> {
    let seconds = |name, scale: f64| {
        Duration::try_from_secs_f64(header(headers, name)?.parse::<f64>().ok()? / scale).ok()
    };
    seconds("retry-after-ms", 1000.0).or_else(|| seconds("retry-after", 1.0)).or_else(|| {
        let date = chrono::DateTime::parse_from_rfc2822(header(headers, "retry-after")?).ok()?;
        Some((Timestamp(date.timestamp()) - now).into())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn retry_after_is_read_in_each_of_its_forms() {
        let read = |name: &'static str, value: &str| {
            let mut headers = HeaderMap::new();
            headers.insert(name, value.parse().unwrap());
            retry_after(&headers, Timestamp(0))
        };
        assert_eq!(read("retry-after-ms", "250"), Some(Duration::from_millis(250)));
        assert_eq!(read("retry-after", "7"), Some(Duration::from_secs(7)));
        assert_eq!(
            read("retry-after", "Thu, 01 Jan 1970 00:00:09 GMT"),
            Some(Duration::from_secs(9))
        );
        assert_eq!(read("retry-after", "-1"), None);
    }
}
