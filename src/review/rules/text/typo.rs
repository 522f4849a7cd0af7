//! Common misspellings of English words.

use crate::finding::Severity;
use crate::fix::{Fix, Replacement};
use crate::paths;
use crate::review::change::{Change, ChangedFile};
use crate::review::rules::{Hit, Rule, Step};

pub const RULE: Rule = Rule {
    id: "typo",
    summary: "A common misspelling",
    explanation: "Finds, from a short list, misspellings that are never words, where the file did not \
        have them before. In comments and tests they are low. Changelogs and translations are left alone. It is no \
        spelling checker: for that, add one as a linter.",
    severity: Severity::Medium,
    blocks: false,
    trips_on_drafts: true,
    steps: &[Step::Check(|change| Ok(typos(change)))],
};

/// How a word starts when it is misspelt, and how it should. Sorted.
#[rustfmt::skip]
const SLIPS: &[(&str, &str)] = &[
    ("accomodat", "accommodat"), ("accross", "across"), ("acheiv", "achiev"),
    ("adressed", "addressed"), ("agressiv", "aggressiv"), ("algoritm", "algorithm"),
    ("allready", "already"), ("alredy", "already"), ("alwasy", "always"), ("anonymus", "anonymous"),
    ("aquir", "acquir"), ("arguement", "argument"), ("asyncron", "asynchron"),
    ("atribut", "attribut"), ("authenitc", "authentic"), ("automaticaly", "automatically"),
    ("availabe", "available"), ("availible", "available"), ("avaliable", "available"),
    ("becasue", "because"), ("becuase", "because"), ("begining", "beginning"), ("beleiv", "believ"),
    ("certficat", "certificat"), ("charachter", "character"), ("choosen", "chosen"),
    ("comming", "coming"), ("commited", "committed"), ("comparision", "comparison"),
    ("compatabil", "compatibil"), ("compatable", "compatible"), ("completly", "completely"),
    ("configuraiton", "configuration"), ("conneciton", "connection"), ("consistant", "consistent"),
    ("containg", "containing"), ("correclty", "correctly"), ("curently", "currently"),
    ("definately", "definitely"), ("defualt", "default"), ("dependancies", "dependencies"),
    ("dependancy", "dependency"), ("depricat", "deprecat"), ("descripton", "description"),
    ("directoy", "directory"), ("documenation", "documentation"), ("embarass", "embarrass"),
    ("enviornment", "environment"), ("enviroment", "environment"), ("excecut", "execut"),
    ("existance", "existence"), ("explicitely", "explicitly"), ("familar", "familiar"),
    ("finaly", "finally"), ("folowing", "following"), ("fucntion", "function"),
    ("funciton", "function"), ("funtion", "function"), ("garantee", "guarantee"),
    ("guarentee", "guarantee"), ("heigth", "height"), ("immediatly", "immediately"),
    ("implmentation", "implementation"), ("independant", "independent"),
    ("infomation", "information"), ("informaiton", "information"), ("initalis", "initialis"),
    ("initaliz", "initializ"), ("intial", "initial"), ("langauge", "language"),
    ("lenght", "length"), ("libary", "library"), ("maintainance", "maintenance"),
    ("managment", "management"), ("mesage", "message"), ("messsage", "message"),
    ("neccesar", "necessar"), ("neccessar", "necessar"), ("necesary", "necessary"),
    ("occured", "occurred"), ("occurence", "occurrence"), ("occuring", "occurring"),
    ("ommit", "omit"), ("optionnal", "optional"), ("overriden", "overridden"),
    ("paramater", "parameter"), ("paramter", "parameter"), ("pasword", "password"),
    ("perfomance", "performance"), ("permision", "permission"), ("posible", "possible"),
    ("prefered", "preferred"), ("priviledg", "privileg"), ("proccess", "process"),
    ("propery", "property"), ("publically", "publicly"), ("reciev", "receiv"),
    ("recomend", "recommend"), ("refrence", "reference"), ("relevent", "relevant"),
    ("repositry", "repository"), ("requried", "required"), ("resouce", "resource"),
    ("responce", "response"), ("retreiv", "retriev"), ("seperat", "separat"),
    ("similiar", "similar"), ("specifed", "specified"), ("succesful", "successful"),
    ("suceed", "succeed"), ("sucess", "success"), ("supress", "suppress"), ("syncron", "synchron"),
    ("threshhold", "threshold"), ("transfered", "transferred"), ("udpat", "updat"),
    ("unecessar", "unnecessar"), ("unkown", "unknown"), ("untill", "until"), ("usualy", "usually"),
    ("verison", "version"), ("visable", "visible"), ("wether", "whether"), ("whcih", "which"),
    ("widht", "width"), ("wihtout", "without"), ("withing", "within"), ("writting", "writing"),
];

fn typos(change: &Change) -> Vec<Hit> {
    let is_english = |it: &&ChangedFile| {
        !paths::is_translation(&it.path)
            && !paths::is_history(&it.path)
            && !paths::is_fixture(&it.path)
    };
    let mut hits = Vec::new();
    for file in change.reviewable().filter(is_english) {
        let mut seen = Vec::new();
        for (number, line) in
            file.fresh_lines().filter(|(_, line)| line.is_ascii() && line.len() < 1000)
        {
            let words = line.split(|c: char| !c.is_ascii_alphanumeric()).filter(|it| it.len() > 4);
            for (word, (wrong, right)) in words.filter_map(|word| Some((word, slip_in(word)?))) {
                if !seen.contains(&wrong) && !file.old_text().contains(word) {
                    let right = format!("{right}{}", &word[wrong.len()..]);
                    let message = format!("\"{word}\" is probably \"{right}\".");
                    let hit = Hit::at(&file.path, number, message).about(wrong);
                    let hit = hit.fixed_by(respelling(file, word, &right));
                    let is_aside = paths::is_test(&file.path)
                        || (!paths::is_prose(&file.path) && super::references::is_comment(line));
                    hits.push(if is_aside { hit.graded(Severity::Low) } else { hit });
                }
                seen.push(wrong);
                seen.dedup();
            }
        }
    }
    hits
}

/// Corrects the word on each new line, in the case that it was typed in.
fn respelling(file: &ChangedFile, word: &str, right: &str) -> Option<Fix> {
    let right = match word.bytes().take_while(u8::is_ascii_uppercase).count() {
        0 => right.to_owned(),
        1 => right[..1].to_uppercase() + &right[1..],
        _ => right.to_uppercase(),
    };
    let edits = file.added_lines().flat_map(|(number, line)| {
        let starts = crate::words::places(line, word).map(|(before, _)| before.len());
        let right = &right;
        starts.map(move |at| Replacement::in_line(number, line, at..at + word.len(), right))
    });
    Fix::by_edits(format!("write \"{right}\""), edits).map(Fix::on_request)
}

fn slip_in(word: &str) -> Option<(&'static str, &'static str)> {
    let lower = || word.bytes().map(|byte| byte.to_ascii_lowercase());
    let after = SLIPS.partition_point(|(wrong, _)| wrong.bytes().le(lower()));
    let (wrong, right) = SLIPS[after.checked_sub(1)?];
    word.get(..wrong.len())?.eq_ignore_ascii_case(wrong).then_some((wrong, right))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_slip_is_found_and_no_correction_is() {
        assert!(SLIPS.is_sorted());
        for (wrong, right) in SLIPS {
            assert_eq!(slip_in(&format!("{}ed", wrong.to_uppercase())), Some((*wrong, *right)));
            assert_eq!(slip_in(right), None);
        }
    }
}
