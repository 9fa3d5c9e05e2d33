//! Compiles `intrinsics.def` into the table that `lanewright_isel::intrinsics` reads.
//!
//! Type variables are expanded here, so the compiler only ever compares types. Lines share their
//! signatures and their steps, which keeps the table small.

mod replacement;
mod signature;

use std::collections::HashMap;
use std::hash::Hash;

use lanewright_mir::Type;

use self::replacement::Steps;
use self::signature::{Bindings, Parameter};
use crate::rules::simple_type;
use crate::{Description, Error, Line};

/// Entries side by side, where a run that is already there is not added again.
struct Pool<T> {
    entries: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { entries: Vec::new(), starts: HashMap::new() }
    }
}

impl<T: Clone + Eq + Hash> Pool<T> {
    /// Where `run` starts.
    fn add(&mut self, run: &[T]) -> usize {
        if let Some(&start) = self.starts.get(run) {
            return start;
        }
        self.starts.insert(run.to_vec(), self.entries.len());
        self.entries.extend_from_slice(run);
        self.entries.len() - run.len()
    }
}

#[derive(Default)]
struct Table {
    /// Each member comes with the features that it needs.
    type_sets: HashMap<String, Vec<(Type, u128)>>,
    /// If there are any, the only vectors that a signature may have.
    vectors: HashMap<Type, u128>,
    spellings: HashMap<Type, Vec<String>>,
    prefixes: Vec<(String, u128)>,
    /// Each name, with the fields of its `Declaration` but that one.
    declarations: Vec<(String, String)>,
    /// The fields that were made of a signature's text under some bindings.
    known_signatures: HashMap<(String, Vec<Bindings>), (String, usize)>,
    signatures: Pool<usize>,
    parameters: Pool<Parameter>,
    steps: Pool<String>,
    features: Pool<u128>,
    functions: Pool<String>,
}

/// The static `INTRINSICS`.
pub fn compile(lines: &[Line], description: &Description) -> Result<String, Error> {
    let mut table = Table::default();
    for line in lines {
        let outcome = match line.text.split('|').map(str::trim).collect::<Vec<_>>()[..] {
            [text] => table.define(text, description),
            [name, types, text] => table.declare(name, types, text, "", description),
            [name, types, text, rest] => table.declare(name, types, text, rest, description),
            _ => Err("an intrinsic is `name | signature | replacement | attributes`".into()),
        };
        outcome.map_err(|message| line.error(message))?;
    }
    Ok(table.source())
}

impl Table {
    fn types(&self, name: &str) -> Result<Vec<(Type, u128)>, String> {
        let known = self.type_sets.get(name).cloned();
        let known = known.or_else(|| Some(vec![(simple_type(name)?, 0)]));
        known.ok_or_else(|| format!("there is no type `{name}`"))
    }

    fn define(&mut self, text: &str, description: &Description) -> Result<(), String> {
        match text.split_whitespace().collect::<Vec<_>>()[..] {
            ["types", name, "=", ref words @ ..] => {
                let (members, rest) = words.split_at(words.partition_point(|w| !w.contains('=')));
                let (features, _) = self.attributes(&rest.join(" "), description)?;
                let members = members.iter().map(|member| self.types(member));
                let mut members = members.collect::<Result<Vec<_>, _>>()?.concat();
                members.iter_mut().for_each(|member| member.1 |= features);
                self.type_sets.insert(name.into(), members);
            }
            ["vectors", name] => self.vectors = self.types(name)?.into_iter().collect(),
            ["spell", name, ref spellings @ ..] => {
                for (ty, _) in self.types(name)? {
                    self.spellings.insert(ty, spellings.iter().map(|&each| each.into()).collect());
                }
            }
            ["prefix", prefix, ref attributes @ ..] => {
                let (features, _) = self.attributes(&attributes.join(" "), description)?;
                self.prefixes.push((prefix.into(), features));
            }
            _ => return Err(format!("`{text}` is neither a definition nor an intrinsic")),
        }
        Ok(())
    }

    /// The features that `words` ask for, and every choice of types for the variables.
    fn attributes(
        &self,
        words: &str,
        description: &Description,
    ) -> Result<(u128, Vec<Bindings>), String> {
        let (mut features, mut choices) = (0, vec![Bindings::NONE]);
        for word in words.split_whitespace() {
            match word.split_once('=') {
                Some(("needs", name)) => features |= description.instructions.feature(name)?,
                Some((variable @ ("T" | "U"), set)) => {
                    let types = self.types(set)?;
                    let bind = |old: Bindings| {
                        types.iter().map(move |&(ty, needs)| old.with(variable, ty).needing(needs))
                    };
                    choices = choices.into_iter().flat_map(bind).collect();
                }
                _ => return Err(format!("`{word}` is not an attribute")),
            }
        }
        Ok((features, choices))
    }

    fn declare(
        &mut self,
        name: &str,
        signature: &str,
        replacement: &str,
        attributes: &str,
        description: &Description,
    ) -> Result<(), String> {
        if let Some(word) = signature.split_whitespace().find(|word| word.contains('~')) {
            return word.split('~').try_for_each(|each| {
                let signature = signature.replacen(word, each, 1);
                self.declare(name, &signature, replacement, attributes, description)
            });
        }
        let (attributes, is_old) =
            (attributes.trim_end_matches("old"), attributes.ends_with("old"));
        let (mut features, choices) = self.attributes(attributes, description)?;
        let choices = self.possible(signature, choices)?;
        let prefixes = self.prefixes.iter().filter(|(prefix, _)| name.starts_with(prefix));
        features |= prefixes.max_by_key(|(prefix, _)| prefix.len()).map_or(0, |prefix| prefix.1);
        let varies = ["%", ":T", ":U"].iter().any(|mark| replacement.contains(mark));
        let varies = varies || name.contains('%');
        for choices in choices.chunk_by(|x, y| !varies && x.features == y.features) {
            let (fields, arguments) = self.signatures(signature, choices)?;
            let text = self.spelled(replacement, choices[0]);
            let steps =
                Steps::compile(&text, arguments, choices[0], description, &mut self.functions)?;
            let (start, count) = (self.steps.add(&steps.steps), steps.steps.len());
            let features = self.features.add(&[features | steps.features | choices[0].features]);
            let rest = format!(
                "{fields}, steps: ({start}, {count}), features: {features}, is_old: {is_old}"
            );
            self.declarations.push((self.spelled(name, choices[0]), rest));
        }
        Ok(())
    }

    /// The `choices` under which all vectors of `signature` exist, in groups that need the same.
    fn possible(&self, signature: &str, choices: Vec<Bindings>) -> Result<Vec<Bindings>, String> {
        if self.vectors.is_empty() {
            return Ok(choices);
        }
        let mut possible = Vec::new();
        for bindings in choices {
            let parameters = signature::parse(signature, bindings)?.into_iter().flatten();
            let mut vectors = parameters.map(|each| each.ty).filter(|ty| ty.is_vector());
            possible.extend(
                vectors.try_fold(bindings, |all, ty| Some(all.needing(*self.vectors.get(&ty)?))),
            );
        }
        possible.sort_by_key(|bindings| bindings.features);
        Ok(possible)
    }

    /// `text` with the first spelling of `T` for `%`, the second for `%%`, and so on.
    fn spelled(&self, text: &str, bindings: Bindings) -> String {
        let spellings = self.spellings.get(&bindings.first()).into_iter().flatten().enumerate();
        let marked: Vec<_> = spellings.map(|(index, each)| ("%".repeat(index + 1), each)).collect();
        marked.iter().rfold(text.into(), |text, (mark, spelling)| text.replace(mark, spelling))
    }

    /// The fields that describe the signatures, and how many arguments each has.
    fn signatures(&mut self, text: &str, choices: &[Bindings]) -> Result<(String, usize), String> {
        let key = (text.to_owned(), choices.to_vec());
        if let Some(known) = self.known_signatures.get(&key) {
            return Ok(known.clone());
        }
        let (mut all, mut counts) = (Vec::new(), [0; 2]);
        for &bindings in choices {
            let sides = signature::parse(text, bindings)?;
            counts = [sides[0].len(), sides[1].len()];
            all.extend(sides.into_iter().flatten().map(|each| self.parameters.add(&[each])));
        }
        let (start, [results, arguments]) = (self.signatures.add(&all), counts);
        let fields = format!(
            "signatures: ({start}, {}), results: {results}, arguments: {arguments}",
            choices.len()
        );
        self.known_signatures.insert(key, (fields.clone(), arguments));
        Ok((fields, arguments))
    }

    fn source(mut self) -> String {
        // The sort is stable: among the lines of one name, the first that fits wins.
        self.declarations.sort_by(|x, y| x.0.cmp(&y.0));
        let (mut names, mut declarations) = (String::new(), String::new());
        for same in self.declarations.chunk_by(|x, y| x.0 == y.0) {
            let (start, len) = (names.len(), same[0].0.len());
            names += &same[0].0;
            for (_, fields) in same {
                declarations += &format!("Declaration {{ name: ({start}, {len}), {fields} }},\n");
            }
        }
        let mut ranges = Pool::default();
        let parameter = |Parameter { ty, allowed, missing }: &Parameter| {
            let (start, count) = (ranges.add(allowed), allowed.len());
            format!(
                "Parameter {{ ty: {}, allowed: ({start}, {count}), missing: {missing:?} }},\n",
                ty.raw()
            )
        };
        let parameters: String = self.parameters.entries.iter().map(parameter).collect();
        let arm = |(index, name)| format!("{index} => {name}(_b, _call),\n");
        let arms: String = self.functions.entries.iter().enumerate().map(arm).collect();
        format!(
            "#[allow(unused_imports, clippy::match_single_binding)]\n\
             pub(crate) static INTRINSICS: lanewright_isel::intrinsics::Intrinsics = {{\n\
             use lanewright_isel::intrinsics::{{Declaration, Intrinsics, Parameter, Step}};\n\
             Intrinsics {{ names: {names:?},\ndeclarations: &[{declarations}],\n\
             signatures: &{:?},\nparameters: &[{parameters}],\nranges: &{:?},\n\
             steps: &[{}],\nfeatures: &{:?},\n\
             function: |index, _b, _call| match index {{ {arms} _ => unreachable!() }} }} }};\n",
            self.signatures.entries,
            ranges.entries,
            self.steps.entries.join(",\n"),
            self.features.entries,
        )
    }
}
