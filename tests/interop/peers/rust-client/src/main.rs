//! Upstream's Rust client, driven over stdio: rust-client ws|http URL PROTOCOL DATE
//!
//! A line `{"protocol", "method", "params"}` sends a command, and `{}` reads the documents. Each gets one line back.

use harness_threads::{message::MessageDocument, state::HarnessState, threads_list::ThreadsDocument};
use harness_threads::{threads_offer, HARNESS_PROTOCOL, THREADS_PROTOCOL};
use serde_json::{from_str, from_value, json, Value};
use statewire::transport::{generate_client_id, http, ws};
use statewire::{Config, Event, ProtocolOffer, Session, VersionRange};
use tokio::io::{stdin, AsyncBufReadExt, BufReader};

/// Why upstream's types cannot hold the documents as they are now.
fn misfits(session: &Session) -> Vec<String> {
    let misfit = |(_, document): (u64, &statewire::patch::Document)| {
        let value = document.value.clone();
        let error = match (document.protocol.as_str(), document.main) {
            (HARNESS_PROTOCOL, true) => from_value::<HarnessState>(value).err(),
            (HARNESS_PROTOCOL, false) => from_value::<MessageDocument>(value).err(),
            (THREADS_PROTOCOL, _) => from_value::<ThreadsDocument>(value).err(),
            _ => None,
        };
        error.map(|error| format!("{error} in {}", document.value))
    };
    session.documents().iter().filter_map(misfit).collect()
}

fn documents(session: &Session) -> Vec<Value> {
    let table = session.documents().iter();
    table.map(|(_, d)| json!({"protocol": d.protocol, "key": d.key, "value": d.value})).collect()
}

#[tokio::main(flavor = "current_thread")]
async fn main() -> Result<(), Box<dyn std::error::Error>> {
    let args: Vec<String> = std::env::args().skip(1).collect();
    let [transport, url, protocol, date] = &args[..] else {
        return Err("usage: rust-client ws|http URL PROTOCOL DATE".into());
    };
    let offer = match protocol.as_str() {
        THREADS_PROTOCOL => threads_offer(),
        _ => ProtocolOffer { name: protocol.clone(), range: VersionRange::exact(date), optional: false },
    };
    let config = Config { client_id: generate_client_id(), wire: VersionRange::exact(date), offers: vec![offer] };
    let (client, mut events) = match transport.as_str() {
        "ws" => ws::connect(&format!("{}/ws", url.replacen("http", "ws", 1)), config).await?,
        _ => http::connect(url, config).await?,
    };

    let mut lines = BufReader::new(stdin()).lines();
    let mut problems = Vec::new();
    let mut connected = false;
    loop {
        tokio::select! {
            event = events.recv() => match event.ok_or("the client stopped")? {
                Event::Connected { .. } if connected => problems.push("it had to attach again".to_owned()),
                Event::Connected { .. } => connected = true,
                Event::StateChanged => problems.extend(client.with_session(misfits).await),
                Event::CommandUpdate { answer, terminal: true } => println!("{}", json!(answer)),
                Event::Finished { fin, .. } => return Err(format!("{fin:?}").into()),
                _ => {}
            },
            line = lines.next_line(), if connected => {
                let Some(line) = line? else { return Ok(()) };
                let request: Value = from_str(&line)?;
                if let (Some(lane), Some(method)) = (request["protocol"].as_str(), request["method"].as_str()) {
                    client.command(lane, method, from_value(request["params"].clone())?).await;
                } else {
                    let (state, documents) = (client.main_value(protocol).await, client.with_session(documents).await);
                    println!("{}", json!({"state": state, "documents": documents, "problems": problems}));
                }
            }
        }
    }
}
