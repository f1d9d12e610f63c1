//! Scratch folders, running collectors and valid records.

use serde_json::{Value, json};
use std::collections::HashMap;
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};

pub const ASKFEW: &str = env!("CARGO_BIN_EXE_askfew");
pub const TOKEN: &str = "a-token-for-the-tests";

/// Three bank questions `a`, `b` and `c` coded 1 to 3, a text question `comment`, and the URL parameter `pid`.
pub const SURVEY: &str = r#"title = "Test"
url_parameters = ["pid"]

[options.three]
labels = ["Low", "Middle", "High"]

[[question]]
id = "a"
text = "First?"
options = "three"

[[question]]
id = "b"
text = "Second?"
options = "three"

[[question]]
id = "c"
text = "Third?"
options = "three"

[[after]]
id = "comment"
text = "Anything else?"
type = "text"
"#;

/// A file of the repository.
pub fn repository(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(name)
}

/// A folder in which commands run. Their arguments are split at spaces.
pub struct Scratch {
    folder: tempfile::TempDir,
    /// The environment of every command.
    pub env: HashMap<&'static str, String>,
}

impl Scratch {
    pub fn new() -> Self {
        Self {
            folder: tempfile::tempdir().unwrap(),
            env: [("ASKFEW_TOKEN", TOKEN.into()), ("HF_HUB_OFFLINE", "1".into())].into(),
        }
    }

    /// With `survey` as the study `study`.
    pub fn with_survey(survey: &str) -> Self {
        let scratch = Self::new();
        scratch.write("study/survey.toml", survey);
        scratch
    }

    /// With the example as the study `study`, asking 8 + 2 questions and fitted at rank 2 to `pilot.csv`.
    pub fn with_example() -> Self {
        let example = std::fs::read_to_string(repository("examples/opinions/survey.toml")).unwrap();
        let scratch = Self::with_survey(&example.replace("length = 5\nchecks = 5", "length = 8\nchecks = 2"));
        std::fs::copy(repository("examples/opinions/pilot.csv"), scratch.path("pilot.csv")).unwrap();
        scratch.run("fit study pilot.csv --rank 2");
        scratch
    }

    /// As `with_survey`, once on SQLite and, if the test script started a server, once on PostgreSQL.
    pub fn on_each_database(survey: &str) -> Vec<Self> {
        let on_postgres = postgres().map(|url| {
            let mut scratch = Self::with_survey(survey);
            scratch.env.insert("ASKFEW_DATABASE", url);
            scratch
        });
        [Self::with_survey(survey)].into_iter().chain(on_postgres).collect()
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// A CSV file's rows, by heading.
    pub fn table(&self, name: &str) -> Vec<HashMap<String, String>> {
        csv::Reader::from_path(self.path(name)).unwrap().deserialize().map(Result::unwrap).collect()
    }

    /// Any program, to be run in this folder and environment.
    pub fn program(&self, program: &str) -> Command {
        let mut command = Command::new(program);
        command.current_dir(self.folder.path()).env_remove("ASKFEW_DATABASE").env_remove("ASKFEW_TOKEN");
        command.envs(&self.env).stdin(Stdio::null());
        command
    }

    /// Runs askfew, checks its exit code, and returns all that it printed.
    fn exit_with(&self, code: i32, arguments: &str) -> String {
        let output = self.program(ASKFEW).args(arguments.split_whitespace()).output().unwrap();
        let printed = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        assert_eq!(output.status.code(), Some(code), "askfew {arguments}\n{printed}");
        printed
    }

    /// What a command prints, which must succeed.
    pub fn run(&self, arguments: &str) -> String {
        self.exit_with(0, arguments)
    }

    /// What a command prints, which must fail with a message and not a panic.
    pub fn fail(&self, arguments: &str) -> String {
        self.exit_with(1, arguments)
    }

    /// The wide export of `study`.
    pub fn exported(&self) -> Vec<HashMap<String, String>> {
        self.run("export study --out exported.csv");
        self.table("exported.csv")
    }

    /// The id of the version that `study` stands at.
    pub fn version(&self) -> String {
        self.run("check study").split("version is ").nth(1).unwrap()[..16].into()
    }

    /// Whether a file in `study` holds these bytes.
    pub fn is_on_disk(&self, text: &str) -> bool {
        let entries = self.path("study").read_dir().unwrap();
        let mut files = entries.filter_map(|entry| std::fs::read(entry.unwrap().path()).ok());
        files.any(|bytes| bytes.windows(text.len()).any(|window| window == text.as_bytes()))
    }

    /// Serves `study` on a free port, with these further arguments.
    pub fn serve(&self, arguments: &str) -> Server {
        Server::start(self.program(ASKFEW).args(["serve", "study", "--port", "0"]).args(arguments.split_whitespace()))
    }
}

/// The URL of a fresh database, if ASKFEW_TEST_POSTGRES names a server.
pub fn postgres() -> Option<String> {
    let server = std::env::var("ASKFEW_TEST_POSTGRES").ok()?;
    let name = format!(
        "test_{}",
        askfew_engine::id_of(&format!("{:?}", (std::time::SystemTime::now(), std::thread::current().id())))
    );
    run_sql(&format!("{server}/postgres"), &format!("CREATE DATABASE {name}"));
    Some(format!("{server}/{name}"))
}

/// Runs statements on a PostgreSQL database.
pub fn run_sql(url: &str, sql: &str) {
    let run = async {
        let mut connection = <sqlx::PgConnection as sqlx::Connection>::connect(url).await?;
        sqlx::raw_sql(sqlx::AssertSqlSafe(sql)).execute(&mut connection).await
    };
    tokio::runtime::Runtime::new().unwrap().block_on(run).unwrap();
}

/// A running collector. Dropping it kills it outright.
pub struct Server {
    pub process: Child,
    /// With no slash at the end.
    pub url: String,
    agent: ureq::Agent,
}

pub struct Reply {
    pub status: u16,
    pub headers: ureq::http::HeaderMap,
    pub body: Vec<u8>,
}

impl Reply {
    pub fn text(&self) -> String {
        String::from_utf8_lossy(&self.body).into_owned()
    }

    pub fn json(&self) -> Value {
        serde_json::from_slice(&self.body).unwrap_or_else(|_| panic!("{}: {}", self.status, self.text()))
    }
}

impl Server {
    pub fn start(command: &mut Command) -> Self {
        let mut process = command.stdout(Stdio::piped()).spawn().unwrap();
        let mut lines = BufReader::new(process.stdout.take().unwrap()).lines().map(Result::unwrap);
        let url = lines.find_map(|line| Some(line.strip_prefix("Survey:")?.trim().trim_end_matches('/').to_string()));
        let agent = ureq::Agent::config_builder().http_status_as_error(false).proxy(None).build().into();
        Self { process, url: url.expect("the collector did not start"), agent }
    }

    /// None if the connection failed.
    pub fn try_send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Option<Reply> {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.url));
        let request = headers.iter().fold(request, |request, (name, value)| request.header(*name, *value));
        let (head, mut body) = self.agent.run(request.body(body).unwrap()).ok()?.into_parts();
        Some(Reply { status: head.status.as_u16(), headers: head.headers, body: body.read_to_vec().ok()? })
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &str) -> Reply {
        self.try_send(method, path, headers, body).expect("the collector did not answer")
    }

    pub fn get(&self, path: &str) -> Reply {
        self.send("GET", path, &[], "")
    }

    /// A request with the researcher's token. `path` is under /api/admin.
    pub fn admin(&self, method: &str, path: &str, body: &str) -> Reply {
        let headers = [("authorization", &*format!("Bearer {TOKEN}")), ("content-type", "application/json")];
        self.send(method, &format!("/api/admin{path}"), &headers, body)
    }

    pub fn submit(&self, record: &Value) -> Reply {
        self.send("POST", "/api/interviews", &[], &record.to_string())
    }

    /// The id of the version that it serves.
    pub fn version(&self) -> String {
        self.get("/survey.json").json()["version"].as_str().unwrap().into()
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

/// The finished record of respondent number `respondent`, who answered `SURVEY`'s question `a` with 2.
pub fn record(version: &str, respondent: usize) -> Value {
    let key = askfew_engine::id_of(&format!("respondent {respondent}"));
    json!({
        "format": 1, "id": askfew_engine::id_of(&key), "key": key, "revision": 2, "version": version, "seed": 1,
        "finished": true,
        "log": [
            { "question": "a", "via": "check", "status": "answered", "answer": 2, "page": 1 },
            { "question": "b", "via": "check", "status": "skipped", "page": 2 },
            { "question": "c", "via": "check", "status": "skipped", "page": 3 },
        ],
    })
}

/// With an answer to `SURVEY`'s text question.
pub fn with_comment(mut record: Value, comment: &str) -> Value {
    let entry = json!({ "question": "comment", "via": "fixed", "status": "answered", "answer": comment, "page": 2 });
    record["log"].as_array_mut().unwrap().push(entry);
    record
}

/// Waits for work that a collector does in the background.
#[track_caller]
pub fn eventually(what: &str, holds: impl Fn() -> bool) {
    let start = std::time::Instant::now();
    while !holds() {
        assert!(start.elapsed().as_secs() < 120, "it never came true that {what}");
        std::thread::sleep(std::time::Duration::from_millis(50));
    }
}

/// Fails unless `text` holds each of the parts.
#[track_caller]
pub fn assert_says(text: &str, parts: &[&str]) {
    for part in parts {
        assert!(text.contains(part), "expected {part:?} in:\n{text}");
    }
}
