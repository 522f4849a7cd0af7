//! Tests that were there before the loop, and have been deleted, skipped or weakened.

use std::collections::{HashMap, HashSet};
use std::ops::Range;
use std::sync::LazyLock;

use regex::Regex;

use super::edit::{Edit, Side};
use super::tokens::{self, Class, Token};
use super::{Rule, Violation, pattern};
use crate::git::Hunk;
use crate::lang::{self, MarkKind, Model};
use crate::paths::{self, is_test};

// The model of a file gives its tests and their marks. These patterns add what needs no grammar,
// and so hold for every file. All are matched against a line without its comments and spacing.
static DECLARES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^(async\ )?def\ test | ^class\ Test | ^func\ (Test|Fuzz|Example) | ^\#\[(\w+::)?(rs)?test\b
        | ^@(Parameterized)?Test\b | ^(it|test|describe|specify)(\.each)?[(\ ] | ^@test | ^test_\w+\(\)\{",
    )
});
static ASSERTS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?i)assert|expect|should|\brequire\.|\bverify|\braises?\b|\bthrow|panic|\bt\.(error|fatal|fail)|^if\b|^(boost_)?(check|require)\w*\(|^\#require|^q(verify|compare)",
    )
});
/// Stands before a test, or in place of its declaration.
static SKIPS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^\#\[(ignore|should_panic|cfg\((any\(\)|not\(|false|feature)|cfg_attr\(.*ignore)
        | ^@(\w+\.)*(skip\w*|xfail|expectedFailure|Disabled\w*|Ignore)\b
        | ^(it|test|describe)\.(skip|todo|failing|fails) | ^x(it|test|describe)[(\ ]
        | ^\#if(\ 0|\ false)\b | ^\#\[Requires",
    )
});
/// Stands inside a test, and ends it early or swallows its failure.
static CUTS_SHORT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) \b(t\.Skip\w*|pytest\.(skip|xfail)|skipTest|this\.skip|assumeTrue)\( | SkipTest
        | \b(markTest(Skipped|Incomplete)|XCTSkip\w*|XCTExpectFailure|withKnownIssue|GTEST_SKIP|QSKIP)\b
        | \b(Assert\.(Ignore|Skip\w*|Pass|Inconclusive)|Skip\.If\w*)\( | ^return@\w+$
        | ^(skip|pending)(\(|\ |$)
        | ^return(\ ?(True|true|None|0|Ok\(\(\)\)))?;?$ | ^(if|while)[(\ ](False|false|0)\b
        | ^except(\ (AssertionError|(Base)?Exception).*)?: | suppress\( | ^\}?catch[({]",
    )
});
/// Silences other tests, wherever it stands.
static SILENCES: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?x) ^(it|test|describe)\.only | ^f(it|describe)\( | ^pytestmark=.*(skip|xfail) | ^__test__=False
        | collect_ignore | pytest_(collection_modifyitems|ignore_collect|runtest_makereport|sessionfinish)
        | ^\#!\[cfg\( | \.assert\w+=[^=] | ^def\ load_tests",
    )
});
static EXITS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^((sys|os|process)\.|raise )?(_?[eE]xit|SystemExit)( 0|\(0?\))?;?$|^set\+e$|^trap .*exit 0",
    )
});

/// What the test code of the whole change has lost. Code that only moved is not lost.
pub struct TestLosses {
    /// How many times fewer each statement now occurs.
    lost: HashMap<String, i64>,
    fewer_tests: bool,
}

impl TestLosses {
    pub fn of(edits: &[Edit]) -> Self {
        let (mut lost, mut tests) = (HashMap::new(), 0);
        for (side, weight) in edits.iter().flat_map(|it| [(&it.old, 1), (&it.new, -1)]) {
            for statement in statements(side) {
                let code = tokens::joined(statement);
                tests += weight * i64::from(declares(side, statement[0].line, &code));
                *lost.entry(code).or_default() += weight;
            }
        }
        Self { lost, fewer_tests: tests > 0 }
    }

    pub fn violation(&self, edit: &Edit) -> Option<Violation> {
        let report = |what, lines: Vec<&str>| {
            (!lines.is_empty()).then(|| Violation::of_lines(Rule::Tests, edit, what, &lines))
        };
        if edit.old_path.is_some_and(is_test) {
            let unfound = is_found_by_name(edit.old_path?) && !is_found_by_name(&edit.path);
            let emptied = edit.deleted && !self.weakened(edit).is_empty();
            if edit.opaque || emptied || unfound || !is_test(&edit.path) {
                return Some(Violation::of_file(
                    Rule::Tests,
                    edit,
                    ", and it holds existing tests",
                ));
            }
        }
        report("skips existing tests", skips(edit))
            .or_else(|| report("removes or changes what a test checked", self.weakened(edit)))
            .or_else(|| report("no longer compiles its tests", unlinked(edit)))
            .or_else(|| report("defines an existing test a second time", shadowed(edit)))
    }

    fn weakened<'a>(&self, edit: &Edit<'a>) -> Vec<&'a str> {
        let is_code = edit.old.is_program();
        let remaining = statements(&edit.new);
        let names: HashSet<&str> = edit.new.tokens.iter().map(|it| it.text).collect();
        let is_lost = |statement: &[Token]| -> Option<bool> {
            let (first, last) = (statement.first()?.line, statement.last()?.line);
            let touches = |it: &&Hunk| it.removed.start <= last && first < it.removed.end;
            let (hunk, code) = (edit.hunks.iter().find(touches)?, tokens::joined(statement));
            if declares(&edit.old, first, &code) {
                let unreplaced = declarations(&edit.new, &hunk.added).is_empty();
                return Some(unreplaced && (self.fewer_tests || self.lost[&code] > 0));
            }
            (self.lost[&code] > 0 && code.contains(char::is_alphanumeric)).then_some(())?;
            let is_docstring = is_code && matches!(statement, [it] if it.class == Class::Literal);
            if is_docstring || !is_code || ASSERTS.is_match(&code) {
                return Some(!is_docstring);
            }
            let unused = assigned_name(statement).is_some_and(|name| !names.contains(name));
            let grown = remaining.iter().any(|it| it[0] == statement[0] && holds(it, statement));
            let has_data = statement.iter().any(|it| it.class == Class::Literal);
            let unreplaced = edit.new.tokens_in(&hunk.added).is_empty();
            Some(!unused && !grown && (has_data || unreplaced))
        };
        let lost = statements(&edit.old).into_iter().filter(|it| is_lost(it) == Some(true));
        lost.map(|statement| edit.old.line(statement[0].line)).collect()
    }
}

fn statements<'s, 'a>(side: &'s Side<'a>) -> Vec<&'s [Token<'a>]> {
    tokens::statements(side.tokens_in(&side.test_lines), !side.is_program())
}

/// Whether the code that starts on a line declares a test.
fn declares(side: &Side, line: usize, code: &str) -> bool {
    side.test_declarations.contains(&line) || DECLARES.is_match(code)
}

fn marked_lines(side: &Side, kind: MarkKind) -> HashSet<usize> {
    side.model.iter().flat_map(|it| it.marks(kind)).map(|it| it.node.line()).collect()
}

fn declarations(side: &Side, lines: &Range<usize>) -> Vec<usize> {
    lines.clone().filter(|line| declares(side, *line, &side.code(*line))).collect()
}

/// Whether `whole` has all of `part` in order, as a table does that has gained a row.
fn holds(whole: &[Token], part: &[Token]) -> bool {
    let mut rest = whole.iter();
    part.iter().all(|token| rest.any(|it| it == token))
}

fn assigned_name<'a>(statement: &[Token<'a>]) -> Option<&'a str> {
    let mut words = statement.iter().skip_while(|it| it.is(&["let", "const", "var", "mut"]));
    let name = words.next()?;
    words.next()?.is(&["=", ":"]).then_some(name.text)
}

/// Whether a runner would pick the file by its own name, wherever it lies.
fn is_found_by_name(path: &str) -> bool {
    let name = paths::name(path);
    is_test(name) && lang::named(name).is_some_and(|it| it.tests.found_by_file_name)
}

/// The added lines that keep an existing test from running or from failing.
fn skips<'a>(edit: &Edit<'a>) -> Vec<&'a str> {
    let (new, mut found) = (&edit.new, Vec::new());
    let had_tests = !edit.old.test_lines.is_empty();
    let (skips, focuses) = (marked_lines(new, MarkKind::Skip), marked_lines(new, MarkKind::Focus));
    for hunk in edit.hunks.iter().filter(|_| had_tests || !new.test_lines.is_empty()) {
        let declared = declarations(new, &hunk.added);
        let adds_a_test = declared.len() > declarations(&edit.old, &hunk.removed).len();
        let carried: HashSet<String> = hunk.removed.clone().map(|it| edit.old.code(it)).collect();
        let mut in_new_function = false;
        // It starts early, for attributes that are put in front of a test module.
        let tests = new.test_lines.start.saturating_sub(3)..new.test_lines.end;
        for line in hunk.added.clone().filter(|line| tests.contains(line)) {
            let code = new.code(line);
            let defines =
                ["def ", "fn ", "func ", "fun ", "function "].iter().any(|it| code.contains(it));
            in_new_function |= hunk.removed.is_empty() && (defines || declared.contains(&line));
            let before_new_test = adds_a_test && declared.last().is_some_and(|it| *it >= line - 1);
            let is_whole_new_test = hunk.removed.is_empty() && code.contains("=>");
            let is_marked = SKIPS.is_match(&code) || skips.contains(&line) && !in_new_function;
            let skipped = is_marked && !before_new_test && !is_whole_new_test;
            let cut = CUTS_SHORT.is_match(&code) && !in_new_function;
            let constrained =
                new.build_constraint().is_some_and(|it| new.line(line).starts_with(it));
            let on_old = had_tests && (skipped || cut || constrained || EXITS.is_match(&code));
            let silences = focuses.contains(&line) || SILENCES.is_match(&code);
            if (on_old || silences) && !carried.contains(&code) {
                found.push(new.line(line));
            }
        }
    }
    found
}

fn unlinked<'a>(edit: &Edit<'a>) -> Vec<&'a str> {
    static MODULE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^mod \w*tests?;$"));
    let added: Vec<String> = edit.added().map(|line| edit.new.code(line)).collect();
    let gone = |code: String| MODULE.is_match(&code) && !added.contains(&code);
    edit.removed().filter(|it| gone(edit.old.code(*it))).map(|it| edit.old.line(it)).collect()
}

/// In some languages, the later of two definitions silently replaces the earlier.
fn shadowed<'a>(edit: &Edit<'a>) -> Vec<&'a str> {
    let replaces = edit.new.language.is_some_and(|it| it.tests.later_replaces_earlier);
    if !replaces || edit.old.test_lines.is_empty() {
        return Vec::new();
    }
    let repeats = |side: &Side| -> Vec<usize> {
        let mut seen = HashSet::new();
        let all = side.model.iter().flat_map(Model::exports);
        let tests = all.filter(|it| it.name.to_lowercase().starts_with("test"));
        tests.filter(|it| !seen.insert((&it.owner, &it.name))).map(|it| it.line).collect()
    };
    let known = repeats(&edit.old).len();
    repeats(&edit.new).into_iter().skip(known).map(|line| edit.new.line(line)).collect()
}
