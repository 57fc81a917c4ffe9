//! Just enough of an HTTP server for the stand-in: one request on each connection.

use std::collections::HashMap;
use std::io::{BufRead, BufReader, Read, Write};
use std::net::{TcpListener, TcpStream};

use percent_encoding::percent_decode_str;
use serde_json::Value;

pub struct Request {
    pub method: String,
    pub path: String,
    pub query: String,
    /// By their names in lower case.
    pub headers: HashMap<String, String>,
    pub body: String,
}

pub struct Response {
    pub status: u16,
    pub headers: Vec<(&'static str, String)>,
    pub body: String,
}

impl Request {
    /// Every value of a field, from the query and from a form.
    pub fn fields(&self, name: &str) -> Vec<String> {
        let decode = |text: &str| {
            percent_decode_str(&text.replace('+', " ")).decode_utf8_lossy().into_owned()
        };
        let pairs = self.query.split('&').chain(self.body.split('&'));
        let pairs = pairs.filter_map(|pair| pair.split_once('='));
        pairs.filter(|(key, _)| decode(key) == name).map(|(_, value)| decode(value)).collect()
    }

    pub fn field(&self, name: &str) -> Option<String> {
        self.fields(name).pop()
    }

    /// The name and the content of each part of a multipart form, in order.
    pub fn parts(&self) -> Vec<(&str, &str)> {
        let (_, boundary) = self.headers["content-type"].split_once("boundary=").unwrap();
        let mut parts = Vec::new();
        for part in self.body.split(&format!("--{boundary}")) {
            if let Some((head, content)) = part.split_once("\r\n\r\n") {
                parts
                    .push((head.split('"').nth(1).unwrap(), content.strip_suffix("\r\n").unwrap()));
            }
        }
        parts
    }
}

impl Response {
    pub fn new(status: u16, body: impl ToString) -> Response {
        Response { status, headers: Vec::new(), body: body.to_string() }
    }

    pub fn json(value: Value) -> Response {
        Response::new(200, value).with("Content-Type", "application/json")
    }

    pub fn with(mut self, name: &'static str, value: impl ToString) -> Response {
        self.headers.push((name, value.to_string()));
        self
    }
}

/// Answers on a free loopback port until the tests end, and returns its address. `None` hangs up.
pub fn serve(mut answer: impl FnMut(&Request) -> Option<Response> + Send + 'static) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for stream in listener.incoming().flatten() {
            // A client that is killed sends half a request, or reads no response.
            if let Some(response) = read(&stream).and_then(|request| answer(&request)) {
                let _ = write(&stream, response);
            }
        }
    });
    address
}

fn read(stream: &TcpStream) -> Option<Request> {
    let mut reader = BufReader::new(stream);
    let mut lines = reader.by_ref().lines();
    let first = lines.next()?.ok()?;
    let [method, target, _] = first.split(' ').collect::<Vec<_>>()[..] else { return None };
    let mut headers = HashMap::new();
    while let Some((name, value)) = lines.next()?.ok()?.split_once(": ") {
        headers.insert(name.to_lowercase(), value.to_owned());
    }
    let mut body = vec![0; headers.get("content-length").map_or(0, |it| it.parse().unwrap())];
    reader.read_exact(&mut body).ok()?;
    let (path, query) = target.split_once('?').unwrap_or((target, ""));
    Some(Request {
        method: method.to_owned(),
        path: path.to_owned(),
        query: query.to_owned(),
        headers,
        body: String::from_utf8(body).unwrap(),
    })
}

fn write(
    mut stream: &TcpStream,
    Response { status, headers, body }: Response,
) -> std::io::Result<()> {
    let mut head = format!("HTTP/1.1 {status} -\r\nConnection: close\r\n");
    for (name, value) in headers {
        head += &format!("{name}: {value}\r\n");
    }
    stream.write_all(format!("{head}Content-Length: {}\r\n\r\n{body}", body.len()).as_bytes())
}
