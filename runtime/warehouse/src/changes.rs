//! Asks the warehouse for change tokens, as its adapter directs.
//!
//! A query that fails is a doubt and no error: whoever has no token does the work.

use rabbet_context::Relation;
use rabbet_contract::{self as contract, Answer, Finding, Inquiry, ServiceCall, Token};
use rabbet_plugin::Interface;
use rabbet_report::{Diagnostic, Result};
use rabbet_transport::Fetch;

use crate::{Execute, Session, cells, names};

const MAX_ROUNDS: usize = 8;

impl Session {
    /// A token for each relation, good straight after a write, and never a [`Token::Scan`].
    pub fn change_tokens(&self, relations: &[Relation]) -> Result<Vec<Token>> {
        Ok(self.inquire(relations, true)?.into_iter().map(|token| self.scan(token)).collect())
    }

    /// What the catalog alone says of each relation, in a few queries for them all.
    pub fn catalog_tokens(&self, relations: &[Relation]) -> Result<Vec<Token>> {
        self.inquire(relations, false)
    }

    /// Settles a [`Token::Scan`], and keeps the rows that it saw in view until the node ends.
    pub fn scan_and_hold(&self, token: Token) -> Result<Token> {
        if let Token::Scan { opening, .. } = &token {
            self.execute(opening, Execute::default())?;
        }
        Ok(self.scan(token))
    }

    /// As [`Self::change_tokens`], but any [`Token::Scan`] is left for [`Self::scan`].
    pub fn unscanned_tokens(&self, relations: &[Relation]) -> Result<Vec<Token>> {
        self.inquire(relations, true)
    }

    pub fn scan(&self, token: Token) -> Token {
        let Token::Scan { facts, sql, .. } = token else { return token };
        match self.answer(&sql) {
            Answer { error: Some(error), .. } => Token::unknown(format!("its rows cannot be checked ({error})")),
            Answer { rows, .. } => {
                let value = names::md5_hex(&serde_json::json!([facts, rows]).to_string());
                Token::Rows { value, modified_at: None }
            }
        }
    }

    fn inquire(&self, relations: &[Relation], after_writes: bool) -> Result<Vec<Token>> {
        if relations.is_empty() || !self.warehouse.adapter().exports(Interface::Changes)? {
            return Ok(vec![Token::unknown("its adapter has no change tokens"); relations.len()]);
        }
        let server = self.node().connection.with_connection(|connection| Ok(connection.server().clone()))?;
        let mut inquiry = Inquiry {
            relations: relations.iter().map(|relation| self.as_stored(relation)).collect(),
            server,
            in_transaction: self.node().connection.is_in_transaction(),
            after_writes,
            answers: Vec::new(),
        };
        for _ in 0..MAX_ROUNDS {
            let finding = self.adapter().tokens(&inquiry)?;
            match finding {
                Finding::Ask { queries } => inquiry.answers.extend(queries.iter().map(|sql| self.answer(sql))),
                Finding::Call { call } => inquiry.answers.push(self.answer_call(&call)),
                Finding::Tokens { tokens } if tokens.len() == relations.len() => {
                    return Ok(relations.iter().zip(tokens).map(|(it, token)| self.settled(it, token)).collect());
                }
                Finding::Tokens { .. } => break,
            }
        }
        Err(Diagnostic::runtime(format!("the adapter `{}` gave no token for each relation", self.descriptor().name)))
    }

    fn settled(&self, relation: &Relation, token: Token) -> Token {
        match token {
            _ if !self.warehouse.target.reaches(relation.database.as_deref()) => {
                Token::unknown("it is in another database")
            }
            Token::Rows { value, modified_at } => Token::Rows { value: names::md5_hex(&value), modified_at },
            other => other,
        }
    }

    pub fn as_stored(&self, relation: &Relation) -> contract::Relation {
        let (rules, written) = (&self.descriptor().relations, names::for_adapter(relation));
        contract::Relation {
            database: written.database.map(|name| names::database(rules, &name, relation.quote.database)),
            schema: written.schema.map(|schema| names::stored(rules, &schema, relation.quote.schema)),
            name: names::stored(rules, &written.name, relation.quote.identifier),
            ..written
        }
    }

    fn answer(&self, sql: &str) -> Answer {
        answer_of(self.node().connection.run(sql, Fetch::All).map(cells::texts))
    }

    pub(crate) fn answer_call(&self, call: &ServiceCall) -> Answer {
        let resources = self.node().connection.call(call);
        answer_of(resources.map(|resources| resources.iter().map(|it| vec![Some(it.to_string())]).collect()))
    }
}

pub(crate) fn answer_of(rows: Result<Vec<Vec<Option<String>>>>) -> Answer {
    match rows {
        Ok(rows) => Answer { rows, error: None },
        Err(error) => Answer { rows: Vec::new(), error: error.message.lines().next().or(Some("")).map(Into::into) },
    }
}
