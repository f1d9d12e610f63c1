//! The manual against the product. A code block opts in by the words after its language:
//!
//! - `sh test` is run, in a folder that its page's blocks share and that has a copy of `examples`.
//! - `toml test` is a whole survey.toml, which must pass `askfew check`.
//! - `file=NAME` is saved in that folder first.

use crate::support::{ASKFEW, Scratch, repository};
use std::path::{Path, PathBuf};

/// A collector runs until it is stopped, so it takes a free port and is stopped once it gives its address.
const PRELUDE: &str = r#"
askfew() {
  [ "$1" = serve ] || { "$ASKFEW" "$@"; return; }
  local words="$*"
  exec 3< <(PORT=0 exec "$ASKFEW" ${words/--port +([0-9])/})
  grep -m 1 '^Survey:' <&3
  kill -KILL $!
}
"#;

fn pages() -> Vec<(PathBuf, String)> {
    let docs = repository("docs").read_dir().unwrap().map(|entry| entry.unwrap().path());
    let paths = docs.chain([repository("README.md")]).filter(|path| path.extension().is_some_and(|end| end == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

/// Each code block's opening words and its text.
fn blocks(page: &str) -> impl Iterator<Item = (Vec<&str>, &str)> {
    let fenced = page.split("```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.map(|(words, text)| (words.split_whitespace().collect(), text))
}

fn prose(page: &str) -> impl Iterator<Item = &str> {
    page.split("```").step_by(2)
}

/// The commands that do a job, such as "fit" and "crowd try", each with its help.
fn commands(under: &str) -> Vec<(String, String)> {
    let help = Scratch::new().run(&format!("{under} --help"));
    let Some((_, list)) = help.split_once("Commands:\n") else { return vec![(under.trim().into(), help)] };
    let names = list.lines().map_while(|line| line.split_whitespace().next()).filter(|&name| name != "help");
    names.flat_map(|name| commands(&format!("{under} {name}"))).collect()
}

fn flags(text: &str) -> Vec<&str> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '-');
    words.filter(|word| word.strip_prefix("--").is_some_and(|name| name.starts_with(char::is_alphabetic))).collect()
}

#[test]
fn the_examples_run() {
    let mut count = 0;
    for (path, page) in pages() {
        let scratch = Scratch::new();
        assert!(scratch.program("cp").arg("-R").arg(repository("examples")).arg(".").status().unwrap().success());
        for (words, text) in blocks(&page) {
            words.iter().filter_map(|word| word.strip_prefix("file=")).for_each(|name| scratch.write(name, text));
            match words[..] {
                ["toml", "test", ..] => drop(Scratch::with_survey(text).run("check study")),
                ["sh", "test", ..] => {
                    let mut shell = scratch.program("bash");
                    shell.env("ASKFEW", ASKFEW).args(["-O", "extglob", "-ec", &format!("{PRELUDE}{text}")]);
                    let output = shell.output().unwrap();
                    let printed = String::from_utf8_lossy(&output.stderr);
                    assert!(output.status.success(), "{}:\n{text}\n{printed}", path.display());
                }
                _ => continue,
            }
            count += 1;
        }
    }
    assert!(count > 0);
}

#[test]
fn every_command_and_flag_that_is_named_exists() {
    let commands = commands("");
    for (path, page) in pages() {
        let scripts =
            blocks(&page).filter(|(words, _)| words.first() == Some(&"sh")).flat_map(|(_, text)| text.lines());
        let spans = prose(&page).flat_map(|text| text.split('`').skip(1).step_by(2));
        for line in scripts.chain(spans).filter_map(|line| line.split(['#', '&', '|']).next()?.strip_prefix("askfew "))
        {
            // A placeholder, or one of the program's own flags.
            if !line.starts_with(char::is_lowercase) {
                continue;
            }
            let named = |(name, _): &&(String, String)| line.starts_with(name) || name.starts_with(line.trim());
            let known = commands.iter().find(named).map(|(_, help)| flags(help));
            let exists = known.is_some_and(|known| flags(line).iter().all(|flag| known.contains(flag)));
            assert!(exists, "{}: askfew {line}", path.display());
        }
    }
}

#[test]
fn the_reference_has_every_command_and_flag() {
    let page = std::fs::read_to_string(repository("docs/commands.md")).unwrap();
    let sections: Vec<_> = page.split("\n### ").collect();
    for (name, help) in commands("") {
        let section = sections.iter().find(|section| section.contains(&format!("`askfew {name} ")));
        let section = sections.iter().find(|section| section.starts_with(&format!("{name}\n"))).or(section);
        let section = section.unwrap_or_else(|| panic!("docs/commands.md lacks `askfew {name}`"));
        let documented = [flags(sections[0]), flags(section)].concat();
        for flag in help
            .lines()
            .filter(|line| line.trim_start().starts_with('-'))
            .flat_map(|line| flags(line).into_iter().next())
        {
            assert!(documented.contains(&flag), "docs/commands.md lacks `askfew {name} {flag}`");
        }
    }
}

#[test]
fn links_lead_to_files() {
    for (path, page) in pages() {
        let targets =
            prose(&page).flat_map(|text| text.split("](").skip(1)).filter_map(|rest| rest.split([')', '#']).next());
        for target in targets.filter(|target| !target.contains(':')) {
            assert!(path.parent().unwrap_or(Path::new(".")).join(target).exists(), "{}: {target}", path.display());
        }
    }
}
