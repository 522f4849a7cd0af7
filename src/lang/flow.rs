//! Conditions, branches and jumps.

use super::{Kinds, Marks, Node};

pub struct FlowSpec {
    pub(super) ifs: Kinds,
    pub(super) ternaries: Kinds,
    /// What else runs code under a `condition`, apart from loops.
    pub(super) other_conditionals: Kinds,
    /// An `alternative` with a condition of its own.
    pub(super) else_ifs: Kinds,
    /// An `alternative` that only wraps the code to run.
    pub(super) elses: Kinds,
    /// What consists of two operands and an operator, assignments included.
    pub(super) operations: Kinds,
    /// An assignment that can stand in a condition.
    pub(super) assignments: Kinds,
    pub(super) literals: Kinds,
    pub(super) assertions: Kinds,
    pub(super) returns: Kinds,
    /// Whether a statement other than those `returns` always leaves its block.
    pub(super) leaves: fn(Node) -> bool,
    /// How a statement that ends the program starts.
    pub(super) exits: Marks,
    /// Statements that do something when reached, unlike a label or a hoisted declaration.
    pub(super) actions: Kinds,
    /// Whether a node may keep the statement after it from running.
    pub(super) guards_next: fn(Node) -> bool,
    /// Whether `x = x` has an effect.
    pub self_assignment_acts: bool,
    /// The `condition`, the `consequence` or the `alternative` of a node.
    pub(super) part: for<'a> fn(Node<'a>, &str) -> Option<Node<'a>>,
}

impl FlowSpec {
    pub(super) const BASE: Self = Self {
        ifs: &[],
        ternaries: &[],
        other_conditionals: &[],
        else_ifs: &[],
        elses: &[],
        operations: &[],
        assignments: &[],
        literals: &[],
        assertions: &[],
        returns: &[],
        leaves: |_| false,
        exits: &["exit("],
        actions: &[],
        guards_next: |_| false,
        self_assignment_acts: false,
        part: |node, part| node.field(part),
    };
}

/// An `if` or a ternary.
pub struct Branches<'a> {
    pub condition: Node<'a>,
    pub then: Node<'a>,
    pub otherwise: Otherwise<'a>,
}

#[derive(Clone, Copy)]
pub enum Otherwise<'a> {
    Nothing,
    /// A further test, which comes straight after the first.
    Test(Node<'a>),
    Code(Node<'a>),
}

impl Branches<'_> {
    /// As in `if (x = 0)`.
    pub fn assigns_literal(&self) -> bool {
        let language = self.condition.language();
        let wrapped = self.condition.is(language.syntax.parentheses);
        let test = self.condition.first().filter(|_| wrapped).unwrap_or(self.condition);
        test.is(language.flow.assignments)
            && test.field("right").is_some_and(|it| it.is(language.flow.literals))
            && test.child("=").is_some()
    }
}

impl<'a> Node<'a> {
    /// The condition of a branch or a loop.
    pub fn condition(self) -> Option<Self> {
        (self.language().flow.part)(self, "condition")
    }

    /// What runs if the condition holds.
    pub fn consequence(self) -> Option<Self> {
        (self.language().flow.part)(self, "consequence")
    }

    pub fn branches(self) -> Option<Branches<'a>> {
        let flow = &self.language().flow;
        (self.is(flow.ifs) || self.is(flow.ternaries)).then_some(())?;
        let otherwise = match (flow.part)(self, "alternative") {
            None => Otherwise::Nothing,
            Some(other) if other.is(flow.else_ifs) => Otherwise::Test(other),
            Some(other) => {
                let other = other.first().filter(|_| other.is(flow.elses)).unwrap_or(other);
                if other.is(flow.ifs) && other.field("initializer").is_none() {
                    Otherwise::Test(other)
                } else {
                    Otherwise::Code(other)
                }
            }
        };
        Some(Branches { condition: self.condition()?, then: self.consequence()?, otherwise })
    }

    /// The outcome of a conditional that a literal decides: `if false`, `if (true || x)`.
    pub fn forced_outcome(self) -> Option<bool> {
        let language = self.language();
        (self.is(language.flow.ifs) || self.is(language.flow.other_conditionals)).then_some(())?;
        let mut condition = self.condition()?;
        while condition.is(language.syntax.parentheses) {
            condition = condition.first()?;
        }
        let truth = |it: Node| match it.text() {
            "true" | "True" => Some(true),
            "false" | "False" | "0" => Some(false),
            _ => None,
        };
        truth(condition).or_else(|| {
            let operator = condition.field_text("operator");
            let decides = match operator {
                "||" | "or" => true,
                "&&" | "and" => false,
                _ => return None,
            };
            let chain = std::iter::successors(Some(condition), |it| {
                it.field("left").filter(|it| it.field_text("operator") == operator)
            });
            chain.flat_map(Node::children).any(|it| truth(it) == Some(decides)).then_some(decides)
        })
    }

    /// The left operand, the operator and the right operand.
    pub fn operands(self) -> Option<(Self, &'a str, Self)> {
        self.is(self.language().flow.operations).then_some(())?;
        let [left, operator, right] = self.parts().collect::<Vec<_>>()[..] else { return None };
        Some((left, operator.text(), right))
    }

    pub fn is_in_assertion(self) -> bool {
        self.inside(self.language().flow.assertions)
    }

    /// The statement after this one, if it would do something and this one always leaves first.
    pub fn unreachable_next(self) -> Option<Self> {
        let flow = &self.language().flow;
        let exits = || {
            self.is_expression_statement()
                && flow.exits.iter().any(|it| self.text().starts_with(it))
                // A compiler may insist on a `return` after it.
                && self.following().next().is_some_and(|it| !it.is(flow.returns))
        };
        let leaves = self.is(flow.returns) || (flow.leaves)(self) || exits();
        (leaves && self.is_statement()).then_some(())?;
        let next = self.following().next()?;
        let is_guarded = self.preceding().next().is_some_and(flow.guards_next);
        // A `yield` that is never reached still makes a generator.
        (next.is(flow.actions) && !is_guarded && !next.text().starts_with("yield")).then_some(next)
    }
}
