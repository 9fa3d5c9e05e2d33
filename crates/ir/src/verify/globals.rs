//! Checks everything in a module but its bodies.

use lanewright_support::IdVec;
use rustc_hash::FxHashSet;

use super::constants::{Facts, PoolChecker};
use super::{Check, Context, Place, VerifyError, at, message, signatures};
use crate::{
    Constant, Function, Global, GlobalId, GlobalKind, Linkage, MAX_CONSTANT_DEPTH, Module, TypeId,
    TypeKind, Value, Variable,
};

/// What checking a module found out, and checking its bodies needs.
#[derive(Debug)]
pub struct ModuleSummary {
    pub(super) constants: Vec<Facts>,
    /// For each intrinsic, the set of arguments that must be constants; `None` if it is declared
    /// with a signature that it does not have. That is an error only where it is called.
    pub(super) immediates: IdVec<GlobalId, Option<u16>>,
}

pub fn verify_module(module: &Module) -> Result<ModuleSummary, VerifyError> {
    let context = Context { module, body: None, types: &module.types };
    let mut constants = vec![Facts::default(); module.constants.len()];
    let mut checker =
        PoolChecker { context, pool: &module.constants, facts: &mut constants, module_facts: &[] };
    let blame = |id: GlobalId| {
        let name = move || module.globals[id].display_name();
        move |text| at(Place::Global(id))(message(format_args!("@{}: {text}", name())))
    };

    let mut names = FxHashSet::with_capacity_and_hasher(module.globals.len(), Default::default());
    for (id, global) in module.globals.iter() {
        if !global.name.is_empty() && !names.insert(&*global.name) {
            return Err(blame(id)("two globals have this name".into()));
        }
        check_global(&mut checker, global).map_err(blame(id))?;
    }
    checker.check_all().map_err(at(Place::Module))?;

    let mut heights = IdVec::default();
    for (id, global) in module.globals.iter() {
        if let GlobalKind::Alias { .. } = global.kind {
            heights.grow(module.globals.len(), 0);
            alias_height(module, &mut heights, id, 0).map_err(blame(id))?;
        }
    }

    let immediates = module.globals.values().iter().map(|global| {
        let intrinsic = global.function()?.intrinsic?;
        signatures::immediates(&module.types, intrinsic, global.value_type)
    });
    Ok(ModuleSummary { constants, immediates: immediates.collect() })
}

fn check_global(checker: &mut PoolChecker, global: &Global) -> Check {
    let context = checker.context;
    let mut operand = |value: Value| {
        require!(!checker.check(value, 0)?.only_callee, "an intrinsic has no address");
        Ok(())
    };
    let linkage = global.linkage;
    if global.is_declaration() {
        let valid = matches!(linkage, Linkage::External | Linkage::ExternWeak);
        require!(valid, "a declaration cannot have {} linkage", linkage.name());
    } else {
        require!(linkage != Linkage::ExternWeak, "a definition cannot have extern_weak linkage");
    }
    let is_data = matches!(linkage, Linkage::Common | Linkage::Appending);
    require!(!is_data || global.variable().is_some(), "only a variable can be {}", linkage.name());

    match &global.kind {
        GlobalKind::Variable(variable) => {
            variable.initializer.map_or(Ok(()), operand)?;
            context.variable(global, variable)
        }
        GlobalKind::Function(function) => {
            for value in [function.personality, function.prefix, function.prologue] {
                value.map_or(Ok(()), &mut operand)?;
            }
            context.function(global, function)
        }
        GlobalKind::Alias { aliasee: target } | GlobalKind::IFunc { resolver: target } => {
            operand(*target)?;
            context.expect_pointer(*target, "the target")?;
            let base = context.base_global(*target).map(|base| &context.module.globals[base]);
            let defined = base.is_some_and(|base| !base.is_declaration());
            // `inttoptr` of a number defines an absolute symbol.
            let absolute =
                base.is_none() && matches!(context.constant(*target), Some(Constant::Cast { .. }));
            if let GlobalKind::IFunc { .. } = global.kind {
                let is_code = base.is_some_and(|base| base.variable().is_none());
                require!(
                    defined && is_code,
                    "the resolver must be a function that is defined here"
                );
            }
            require!(defined || absolute, "an alias must point at a definition");
            Ok(())
        }
    }
}

impl Context<'_> {
    fn variable(&self, global: &Global, variable: &Variable) -> Check {
        let (types, ty) = (self.types, global.value_type);
        let has_size = types.is_sized(ty) && !types.is_scalable(ty);
        let Some(initializer) = variable.initializer else {
            let holds = has_size
                || !types.is_first_class(ty) && (ty == TypeId::OPAQUE || types.is_aggregate(ty));
            return self.such_that(holds, ty, "a type that memory can hold", "the variable");
        };
        self.such_that(has_size, ty, "a type with a fixed size", "the variable")?;
        self.expect(initializer, ty, "the initializer")?;
        if global.linkage == Linkage::Common {
            let valid = self.is_zero(initializer) && !variable.constant && global.comdat.is_none();
            require!(valid, "a common variable must be zero, writable and in no comdat");
        }

        let element = match types.kind(ty) {
            TypeKind::Array { element, .. } => element,
            _ => TypeId::VOID,
        };
        let pointers = |list: &[TypeId]| list.iter().all(|&ty| types.is_pointer(ty));
        let (holds, wanted) = match &*global.name {
            b"llvm.global_ctors" | b"llvm.global_dtors" => (
                matches!(types.fields(element), [TypeId::I32, rest @ ..]
                    if matches!(rest.len(), 1 | 2) && pointers(rest)),
                "an array of { i32, ptr, ptr }",
            ),
            b"llvm.used" | b"llvm.compiler.used" => (pointers(&[element]), "an array of pointers"),
            _ => (global.linkage != Linkage::Appending || element != TypeId::VOID, "an array"),
        };
        self.such_that(holds, ty, wanted, "the variable")
    }

    fn is_zero(&self, value: Value) -> bool {
        match self.module.constant(value) {
            Constant::Null | Constant::Int(0) | Constant::Float(0) => true,
            Constant::WideInt(words) => words.iter().all(|&word| word == 0),
            Constant::Data(bytes) => bytes.iter().all(|&byte| byte == 0),
            Constant::Aggregate(members) => members.iter().all(|&member| self.is_zero(member)),
            Constant::Splat(scalar) => self.is_zero(scalar),
            _ => false,
        }
    }

    fn function(&self, global: &Global, function: &Function) -> Check {
        if function.intrinsic.is_some() {
            require!(function.body.is_none(), "an intrinsic cannot have a body");
            return Ok(());
        }
        let signature = self.types.signature(global.value_type);
        if function.body.is_some() {
            signature.params.iter().try_for_each(|&ty| self.value_type(ty, "a parameter"))?;
            if signature.ret != TypeId::VOID {
                self.value_type(signature.ret, "the result")?;
            }
        }
        self.result(self.module.attributes.ret(function.attrs))?;
        let attrs = self.module.attributes.params(function.attrs);
        signature
            .params
            .iter()
            .zip(attrs)
            .try_for_each(|(&ty, attrs)| self.parameter(ty, attrs))?;
        for data in [function.prefix, function.prologue].into_iter().flatten() {
            let ty = self.type_of(data);
            let holds = self.types.is_sized(ty) && !self.types.is_scalable(ty);
            self.such_that(holds, ty, "a type with a fixed size", "prefix or prologue data")?;
        }
        Ok(())
    }

    /// The global that an address is computed from.
    fn base_global(&self, value: Value) -> Option<GlobalId> {
        match self.module.constant(value) {
            Constant::Global(global) | Constant::NoCfi(global) => Some(global),
            Constant::Cast { value, .. } | Constant::Gep { base: value, .. } => {
                self.base_global(value)
            }
            Constant::Binary { lhs, rhs, .. } => {
                self.base_global(lhs).or_else(|| self.base_global(rhs))
            }
            _ => None,
        }
    }
}

/// How deep the aliasee of `alias` is when the aliases in it are followed too. `heights` has that
/// for the aliases that are done, and otherwise zero.
fn alias_height(
    module: &Module,
    heights: &mut IdVec<GlobalId, u32>,
    alias: GlobalId,
    depth: u32,
) -> Check<u32> {
    let GlobalKind::Alias { aliasee } = module.globals[alias].kind else { return Ok(0) };
    if heights[alias] == 0 {
        heights[alias] = aliasee_height(module, heights, aliasee, depth + 1)?;
    }
    Ok(heights[alias])
}

fn aliasee_height(
    module: &Module,
    heights: &mut IdVec<GlobalId, u32>,
    value: Value,
    depth: u32,
) -> Check<u32> {
    const TOO_DEEP: &str = "aliases form a cycle, or too long a chain";
    require!(depth <= MAX_CONSTANT_DEPTH, "{TOO_DEEP}");
    let mut below = Ok(0);
    match module.constant(value) {
        Constant::Global(global)
        | Constant::NoCfi(global)
        | Constant::DsoLocalEquivalent(global) => {
            below = alias_height(module, heights, global, depth);
        }
        constant => constant.for_each_operand(|operand| {
            if let Ok(so_far) = below {
                below = aliasee_height(module, heights, operand, depth + 1)
                    .map(|next| next.max(so_far));
            }
        }),
    }
    let height = below? + 1;
    require!(height <= MAX_CONSTANT_DEPTH, "{TOO_DEEP}");
    Ok(height)
}
