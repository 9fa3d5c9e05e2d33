//! Calls of the intrinsics that a target declares. Each function is looked up once.

use lanewright_mir::{Type, Unsupported};
use smallvec::SmallVec;

use super::{IntrinsicCall, Leaves, Translated, Translation};

impl Translation<'_, '_> {
    pub(super) fn declared_intrinsic(&mut self, call: &IntrinsicCall) -> Translated {
        let (intrinsics, module) = (self.b.context.target.intrinsics(), self.ir.module);
        let id = self.ir.as_global(call.call.callee).expect("an intrinsic is called directly");
        let global = &module.globals[id];
        let name = global.display_name();
        let is_new = self.tables.intrinsics.get(id.index()).is_none_or(Vec::is_empty);
        let declarations = match str::from_utf8(&global.name) {
            Ok(name) if is_new => intrinsics.named(name),
            _ => &[],
        };
        if is_new && declarations.is_empty() {
            return Ok(None);
        }

        let mut arguments = Leaves::new();
        for &argument in call.arguments {
            if self.space_of(argument) != 0 {
                let construct = format_args!("the intrinsic {name} in another address space");
                return Err(Unsupported::new(construct));
            }
            self.shape(self.ir.type_of(argument))?;
            arguments.extend(self.leaves(argument)?);
        }
        let results: SmallVec<[Type; 4]> = call.results.iter().map(|&(ty, _)| ty).collect();
        let known = &mut self.tables.intrinsics;
        if is_new {
            let types = arguments.iter().map(|&argument| self.b.type_of(argument));
            let types: Vec<Type> = results.iter().copied().chain(types).collect();
            known.resize(known.len().max(id.index() + 1), Vec::new());
            known[id.index()] = intrinsics.with_types(declarations, &types, results.len());
        }
        match &known[id.index()][..] {
            [] => Err(Unsupported::new(format_args!(
                "the intrinsic {name} of type {}",
                self.ir.types().display(global.value_type)
            ))),
            forms => intrinsics.translate(&mut self.b, forms, name, &arguments, &results).map(Some),
        }
    }
}
