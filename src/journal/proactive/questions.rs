//! What waits for the owner's word.

use anyhow::Result;
use rusqlite::{Params, params};
use serde::{Deserialize, Serialize};

use crate::clock::{self, Timestamp};
use crate::journal::Journal;
use crate::secrets;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Question {
    pub id: String,
    pub host: String,
    pub text: String,
    /// The loop that waits for the answer.
    #[serde(rename = "loop")]
    pub loop_name: Option<String>,
    /// The task that waits for the answer, if no loop does.
    #[serde(rename = "task")]
    pub item: Option<String>,
    pub asked_at: Timestamp,
    pub answer: Option<String>,
    pub closed_at: Option<Timestamp>,
}

impl Journal {
    fn questions_where(&self, condition: &str, values: impl Params) -> Result<Vec<Question>> {
        let query = format!(
            "SELECT 'q' || number, host, text, loop_name, item, asked_at, answer, closed_at
             FROM questions WHERE {condition} ORDER BY number"
        );
        self.rows(&query, values, |row| {
            let (id, host, text, loop_name, item, asked_at, answer, closed_at) = row.try_into()?;
            Ok(Question { id, host, text, loop_name, item, asked_at, answer, closed_at })
        })
    }

    pub fn open_questions(&self, host: &str) -> Result<Vec<Question>> {
        self.questions_where("host = ? AND closed_at IS NULL", [host])
    }

    /// Every host's questions, closed ones too.
    pub fn all_questions(&self) -> Result<Vec<Question>> {
        self.questions_where("1", [])
    }

    /// Adds a question, and returns its id.
    pub fn add_question(
        &self,
        host: &str,
        text: &str,
        loop_name: Option<&str>,
        item: Option<&str>,
    ) -> Result<String> {
        let statement = "INSERT INTO questions (host, text, loop_name, item, asked_at)
            VALUES (?, ?, ?, ?, ?) RETURNING 'q' || number";
        let values = params![host, secrets::redact(text), loop_name, item, clock::now()];
        Ok(self.row(statement, values, |row| row.get(0))?.unwrap_or_default())
    }

    /// With no `answer`, the question was settled some other way.
    pub fn close_question(&self, id: &str, answer: Option<&str>) -> Result<()> {
        let statement = "UPDATE questions SET answer = ?, closed_at = ? WHERE 'q' || number = ?";
        self.execute(statement, params![answer.map(secrets::redact), clock::now(), id]).map(drop)
    }
}
