//! No acknowledged record is lost or doubled, whatever happens to a collector.

use crate::support::{ASKFEW, SURVEY, Scratch, Server, assert_says, postgres, record};
use std::collections::HashSet;
use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

fn id(respondent: usize) -> String {
    record("", respondent)["id"].as_str().unwrap().into()
}

/// Sixteen clients offer respondents `range` to the servers in turn, until one acknowledges. Once `after`
/// are in, one of the clients calls `disturb`. Returns those that were acknowledged.
fn load(servers: &[&Server], range: std::ops::Range<usize>, after: usize, disturb: impl Fn() + Sync) -> Vec<usize> {
    let (version, next, acknowledged) = (servers[0].version(), AtomicUsize::new(range.start), Mutex::new(Vec::new()));
    let client = || {
        for respondent in
            std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed)).take_while(|next| *next < range.end)
        {
            let body = record(&version, respondent).to_string();
            let takes = |server: &&Server| {
                server.try_send("POST", "/api/interviews", &[], &body).is_some_and(|reply| reply.status == 200)
            };
            if servers.iter().cycle().skip(respondent % servers.len()).take(servers.len()).any(takes) {
                let mut list = acknowledged.lock().unwrap();
                list.push(respondent);
                if list.len() == after {
                    drop(list);
                    disturb();
                }
            }
        }
    };
    std::thread::scope(|scope| (0..16).for_each(|_| drop(scope.spawn(client))));
    acknowledged.into_inner().unwrap()
}

fn signal(scratch: &Scratch, name: &str, server: &Server) {
    assert!(
        scratch
            .program("sh")
            .args(["-c", &format!("kill -{name} {}", server.process.id())])
            .status()
            .unwrap()
            .success()
    );
}

#[track_caller]
fn assert_holds(scratch: &Scratch, acknowledged: &[usize]) {
    let rows = scratch.exported();
    let ids: HashSet<_> = rows.iter().map(|row| &row["interview_id"]).collect();
    assert_eq!(ids.len(), rows.len());
    assert!(acknowledged.iter().all(|&respondent| ids.contains(&id(respondent))));
}

/// Resends everything, and counts what is stored.
#[track_caller]
fn assert_nothing_is_doubled(scratch: &Scratch, count: usize) {
    assert_eq!(load(&[&scratch.serve("")], 0..count, 0, || ()).len(), count);
    assert_says(&scratch.run("backup study --out counted"), &[&format!("its {count} records")]);
}

#[test]
fn sigkill_under_load() {
    for scratch in Scratch::on_each_database(SURVEY) {
        for round in 0..3 {
            let server = scratch.serve("");
            let acknowledged =
                load(&[&server], 300 * round..300 * (round + 1), 50, || signal(&scratch, "KILL", &server));
            assert!(acknowledged.len() >= 50);
            assert_holds(&scratch, &acknowledged);
        }
        assert_nothing_is_doubled(&scratch, 900);
    }
}

#[test]
fn sigterm_leaves_everything_in_the_one_file() {
    let scratch = Scratch::with_survey(SURVEY);
    let mut server = scratch.serve("");
    let acknowledged = load(&[&server], 0..200, 50, || signal(&scratch, "TERM", &server));
    assert!(server.process.wait().unwrap().success());
    assert!(!scratch.path("study/responses.db-wal").exists());
    assert_holds(&scratch, &acknowledged);
}

#[test]
fn a_full_disk() {
    let scratch = Scratch::with_survey(SURVEY);
    // A limit on the size of files fails writes as a full disk does, and needs no privilege.
    let limited = "trap '' XFSZ; ulimit -f 1200; exec \"$0\" serve study --port 0 2>/dev/null";
    let server = Server::start(scratch.program("sh").args(["-c", limited, ASKFEW]));
    let acknowledged = load(&[&server], 0..1500, 0, || ());
    assert!((1..1500).contains(&acknowledged.len()), "{}", acknowledged.len());
    // A small write may still fit. It must be the record that is sent again below, or the store rightly keeps both.
    let version = server.version();
    let mut replies = (1500..1600).map(|respondent| server.submit(&record(&version, respondent)));
    assert!(replies.any(|reply| reply.status == 503 && reply.headers.contains_key("retry-after")));
    assert_eq!(server.get("/").status, 200);
    drop(server);
    assert_holds(&scratch, &acknowledged);
    assert_nothing_is_doubled(&scratch, 1600);
}

#[test]
fn a_backup_under_load_is_a_study_with_all_that_came_before_it() {
    for scratch in Scratch::on_each_database(SURVEY) {
        let server = scratch.serve("");
        let acknowledged = load(&[&server], 0..600, 100, || drop(scratch.run("backup study --out copy")));
        assert_eq!(acknowledged.len(), 600);
        assert_says(&scratch.fail("backup study --out copy"), &["not empty"]);
        let restored = Scratch::new();
        std::fs::rename(scratch.path("copy"), restored.path("study")).unwrap();
        assert_holds(&restored, &acknowledged[..100]);
        assert!(restored.exported().iter().all(|row| row["flag"].is_empty()));
    }
}

#[test]
fn two_collectors_with_one_killed_and_no_disk_that_lasts() {
    let Some(url) = postgres() else { return };
    let host = |survey: &str| {
        let mut scratch = Scratch::with_survey(survey);
        scratch.env.insert("ASKFEW_DATABASE", url.clone());
        scratch
    };
    let hosts = [host(SURVEY), host(SURVEY)];
    let servers = std::thread::scope(|scope| {
        hosts.each_ref().map(|host| scope.spawn(|| host.serve(""))).map(|start| start.join().unwrap())
    });
    assert_eq!(servers[0].get("/kiosk.html").text(), servers[1].get("/kiosk.html").text());
    let (old, acknowledged) =
        (servers[0].version(), load(&servers.each_ref(), 0..800, 200, || signal(&hosts[0], "KILL", &servers[0])));
    assert_eq!(acknowledged.len(), 800);
    servers[1].admin("PUT", "/closed", "true");
    // The next folder does without whatever these have gained.
    assert!(hosts.iter().all(|host| !host.path("study/responses.db").exists()));

    let fresh = host(&SURVEY.replace("First?", "First of all?"));
    let server = fresh.serve("");
    assert_eq!(server.get(&format!("/versions/{old}.json")).json()["version"], old);
    assert_eq!(server.get("/api/status").json()["closed"], true);
    assert_holds(&fresh, &acknowledged);
    assert!(fresh.exported().iter().all(|row| row["flag"].is_empty()));
    assert_says(&fresh.run("backup study --out counted"), &["its 800 records"]);
}

#[test]
fn moving_loses_nothing_and_can_catch_up() {
    for target in ["other.db".to_string()].into_iter().chain(postgres()) {
        let mut scratch = Scratch::with_survey(SURVEY);
        let server = scratch.serve("");
        load(&[&server], 0..100, 0, || ());
        scratch.write("weights.csv", format!("interview_id,weight\n{},1.5\n{},2\n", id(1), id(2)));
        scratch.run("import study weights.csv");
        server.admin("PUT", "/closed", "false");
        scratch.run(&format!("move study --to {target}"));
        scratch.write("weights.csv", format!("interview_id,weight\n{},0.5\n", id(1)));
        scratch.run("import study weights.csv");
        server.admin("PUT", "/closed", "true");
        load(&[&server], 100..110, 0, || ());
        scratch.fail(&format!("erase study {}", id(2)));
        assert_says(&scratch.run(&format!("move study --to {target}")), &["109 records"]);
        let before = scratch.exported();
        scratch.env.insert("ASKFEW_DATABASE", target);
        assert_eq!(scratch.exported(), before);
        assert_eq!(scratch.serve("").get("/api/status").json()["closed"], true);
    }
}

#[test]
fn a_database_that_cannot_be_opened_is_named_without_its_password() {
    let scratch = Scratch::with_survey(SURVEY);
    let no_socket = scratch.path("none").display().to_string().replace('/', "%2F");
    for url in [format!("postgres://me:hunter2@{no_socket}/study"), "mysql://me:hunter2@localhost/study".into()] {
        let printed = scratch.fail(&format!("export study --out all.csv --database {url}"));
        assert!(printed.contains("cannot open the database") && !printed.contains("hunter2"), "{printed}");
    }
}

/// The stand-in answers a client's first message as PgBouncer 1.18 answers its start-up or, in transaction mode, a
/// statement that it has mixed up with another client's.
#[cfg(unix)]
#[test]
fn a_pooler_that_cannot_be_used_is_named_with_the_address_to_use() {
    use std::io::{Read, Write};
    for (code, message) in [
        ("08P01", "unsupported startup parameter: extra_float_digits"),
        ("42P05", "prepared statement \"sqlx_s_1\" already exists"),
    ] {
        let scratch = Scratch::with_survey(SURVEY);
        let listener = std::os::unix::net::UnixListener::bind(scratch.path(".s.PGSQL.5432")).unwrap();
        let pooler = std::thread::spawn(move || {
            let (mut client, _) = listener.accept().unwrap();
            assert!(client.read(&mut [0; 1024]).unwrap() > 0);
            let fields = format!("SFATAL\0C{code}\0M{message}\0\0");
            client
                .write_all(&[b"E", &(fields.len() as u32 + 4).to_be_bytes()[..], fields.as_bytes()].concat())
                .unwrap();
        });
        let socket = scratch.path("").display().to_string().replace('/', "%2F");
        let printed = scratch.fail(&format!("serve study --database postgres://me@{socket}/study?sslmode=disable"));
        assert_says(&printed, &[message, "direct address", "6543", "pool_mode = session"]);
        pooler.join().unwrap();
    }
}
