//! Notebooks that are kept as Python files, and the names that their hosts supply.

use crate::lang::prelude::*;

/// How the first comment of a file starts, and the names that this host adds.
const HOSTS: [(&str, &str); 3] = [
    (
        "# Databricks notebook source",
        "spark sc sqlContext sql table udf dbutils display displayHTML getArgument _sqldf",
    ),
    (
        "# Fabric notebook source",
        "spark sc sqlContext display displayHTML notebookutils mssparkutils",
    ),
    (
        "# Synapse Analytics notebook",
        "spark sc sqlContext display displayHTML notebookutils mssparkutils",
    ),
];

pub fn supplies(model: &Model, name: &str) -> bool {
    let header = model.nodes().nth(1).filter(|it| it.is_comment()).map_or("", Node::text);
    let is_cell = |it: Node| it.text().starts_with("# %%") || it.text().starts_with("# In[");
    HOSTS.iter().any(|(start, names)| header.starts_with(start) && listed(names, name))
        || listed("In Out", name) && comments(model).any(is_cell)
}

/// `%run` brings in all the names of another notebook.
pub fn runs_another(model: &Model) -> bool {
    comments(model).any(|it| {
        it.text().trim_start_matches(['#', ' ']).trim_start_matches("MAGIC ").starts_with("%run")
    })
}

pub fn comments<'a>(model: &'a Model) -> impl Iterator<Item = Node<'a>> {
    model.nodes().filter(|it| it.is_comment())
}
