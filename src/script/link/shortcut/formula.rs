//! The part of Rhai that shortcuts understand, and reading it from the syntax tree.

use rhai::{ASTFlags, Expr, FnCallExpr, ImmutableString, OpAssignment};

use super::evaluate::Small;
use crate::script::globals::{self, Global};
use crate::script::library::{self, CONSTANTS, OfOneNumber};
use crate::script::link::Names;
use crate::world::Transform;

#[derive(Clone)]
pub enum Formula {
    Constant(Small),
    Read(Place),
    Negate(Box<Self>),
    Arithmetic(Operator, Box<[Self; 2]>),
    Function(OfOneNumber, Box<Self>),
    Vector(Box<[Self; 3]>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
    Power,
}

/// A variable and the way into it, as in `bodies[i].node.position`.
#[derive(Clone)]
pub struct Place {
    pub root: Root,
    pub steps: Vec<Step>,
}

#[derive(Clone)]
pub enum Root {
    Local(ImmutableString),
    Global(Global),
}

#[derive(Clone)]
pub enum Step {
    /// With what it means on a vector or a node, if anything.
    Property(ImmutableString, Option<Known>),
    Name(ImmutableString),
    Row(Formula),
}

#[derive(Clone, Copy)]
pub enum Known {
    Axis(usize),
    Transform(Transform),
    Index,
}

/// The left side of an assignment, and the operator of one such as `+=`.
#[derive(Clone)]
pub enum Target {
    Local(ImmutableString, Option<Operator>),
    /// With no axis, all three.
    Transform(Place, Transform, Option<usize>, Option<Operator>),
}

impl Formula {
    /// Whether Rhai is as quick, and may need the variable itself to change it.
    pub fn is_trivial(&self) -> bool {
        match self {
            Self::Read(place) => matches!(place.root, Root::Local(_)) && place.steps.is_empty(),
            other => matches!(other, Self::Constant(_)),
        }
    }
}

impl Operator {
    fn of(symbol: &str) -> Option<Self> {
        Some(match symbol {
            "+" => Self::Add,
            "-" => Self::Subtract,
            "*" => Self::Multiply,
            "/" => Self::Divide,
            "%" => Self::Remainder,
            "**" => Self::Power,
            _ => return None,
        })
    }
}

impl Known {
    fn of(property: &str) -> Option<Self> {
        Some(match property {
            "x" => Self::Axis(0),
            "y" => Self::Axis(1),
            "z" => Self::Axis(2),
            "position" => Self::Transform(Transform::Position),
            "rotation" => Self::Transform(Transform::Rotation),
            "scale" => Self::Transform(Transform::Scale),
            "index" => Self::Index,
            _ => return None,
        })
    }
}

pub struct Reader<'a> {
    names: &'a Names,
    /// How many parts have been read.
    pub size: u64,
}

impl<'a> Reader<'a> {
    pub fn new(names: &'a Names) -> Self {
        Self { names, size: 0 }
    }

    pub fn formula(&mut self, expression: &Expr) -> Option<Formula> {
        self.size += 1;
        match expression {
            Expr::IntegerConstant(integer, _) => Some(Formula::Constant(Small::Integer(*integer))),
            Expr::FloatConstant(float, _) => Some(Formula::Constant(Small::Float(**float))),
            Expr::FnCall(call, _) => self.call(call),
            _ => self.library_constant(expression).or_else(|| self.place(expression).map(Formula::Read)),
        }
    }

    pub fn target(&mut self, side: &Expr, assignment: &OpAssignment) -> Option<Target> {
        let operator = match assignment.get_op_assignment_info() {
            Some((.., symbol)) => Some(Operator::of(symbol)?),
            None => None,
        };
        let mut place = self.place(side)?;
        let mut last_known = || match place.steps.pop() {
            Some(Step::Property(_, known)) => known.map(Some),
            Some(_) => None,
            None => Some(None),
        };
        let (transform, axis) = match last_known()? {
            Some(Known::Transform(transform)) => (transform, None),
            Some(Known::Axis(axis)) if let Some(Known::Transform(transform)) = last_known()? => (transform, Some(axis)),
            None if let Root::Local(name) = place.root => return Some(Target::Local(name, operator)),
            _ => return None,
        };
        Some(Target::Transform(place, transform, axis, operator))
    }

    fn library_constant(&self, expression: &Expr) -> Option<Formula> {
        let Expr::Variable(variable, None, _) = expression else { return None };
        let (None, name, ..) = &**variable else { return None };
        let (_, value, _) =
            CONSTANTS.iter().find(|(known, ..)| name == *known && !self.names.variables.contains(name))?;
        Some(Formula::Constant(Small::Float(*value)))
    }

    fn call(&mut self, call: &FnCallExpr) -> Option<Formula> {
        // A function of the script's or an import's may have the name of one of ours.
        if self.names.knows_function(&call.name) {
            return None;
        }
        Some(match (call.name.as_str(), call.args.as_slice()) {
            ("-", [operand]) => Formula::Negate(self.formula(operand)?.into()),
            ("vec3", [x, y, z]) => Formula::Vector([self.formula(x)?, self.formula(y)?, self.formula(z)?].into()),
            (name, [argument]) => Formula::Function(library::of_one_number(name)?, self.formula(argument)?.into()),
            (symbol, [a, b]) => Formula::Arithmetic(Operator::of(symbol)?, [self.formula(a)?, self.formula(b)?].into()),
            _ => return None,
        })
    }

    fn place(&mut self, expression: &Expr) -> Option<Place> {
        let (mut chain, first) = match expression {
            Expr::Dot(pair, ..) | Expr::Index(pair, ..) => (Some(expression), &pair.lhs),
            _ => (None, expression),
        };
        let Expr::Variable(variable, ..) = first else { return None };
        let global = variable.0.and_then(|index| globals::of_index(index.get()));
        let mut place =
            Place { root: global.map_or_else(|| Root::Local(variable.1.clone()), Root::Global), steps: Vec::new() };
        while let Some(link @ (Expr::Dot(pair, flags, _) | Expr::Index(pair, flags, _))) = chain.take() {
            let step = match &pair.rhs {
                Expr::Dot(rest, ..) | Expr::Index(rest, ..) if !flags.contains(ASTFlags::BREAK) => {
                    chain = Some(&pair.rhs);
                    &rest.lhs
                }
                last => last,
            };
            self.size += 1;
            place.steps.push(match (link, step) {
                (Expr::Dot(..), Expr::Property(property, _)) => {
                    Step::Property(property.2.clone(), Known::of(&property.2))
                }
                (Expr::Index(..), Expr::StringConstant(name, _)) => Step::Name(name.clone()),
                (Expr::Index(..), row) => Step::Row(self.formula(row)?),
                _ => return None,
            });
        }
        Some(place)
    }
}
