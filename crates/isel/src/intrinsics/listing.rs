//! The text of `lanewright targets --intrinsics`.

use lanewright_mir::{Features, Machine, Type};

use super::{Intrinsics, feature_list, run};

impl Intrinsics {
    /// A line for each signature, with tabs between the name, results, arguments and features.
    pub fn listing(&self, machine: &Machine) -> String {
        let mut text = String::new();
        for form in self.declarations.iter().flat_map(|each| self.forms(each)) {
            let declaration = form.declaration;
            let (results, arguments) = form.signature.split_at(declaration.results.into());
            let features = Features(self.features[usize::from(declaration.features)]);
            text += &format!(
                "llvm.{}\t{}\t{}\t{}{}\n",
                self.name(declaration),
                self.parameter_list(results),
                self.parameter_list(arguments),
                feature_list(machine, features),
                if declaration.is_old { "\told" } else { "" },
            );
        }
        text
    }

    fn parameter_list(&self, indices: &[u16]) -> String {
        let range = |&[low, high]: &[i32; 2]| match low == high {
            true => low.to_string(),
            false => format!("{low}..{high}"),
        };
        let parameter = |&index: &u16| {
            let parameter = self.parameter(index);
            let ranges: Vec<_> = self.ranges[run(parameter.allowed)].iter().map(range).collect();
            let mark = if ranges.is_empty() { "" } else { "=" };
            format!("{}{mark}{}", Type::from_raw(parameter.ty), ranges.join("/"))
        };
        indices.iter().map(parameter).collect::<Vec<_>>().join("; ")
    }
}
