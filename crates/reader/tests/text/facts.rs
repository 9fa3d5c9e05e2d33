//! Everything that a reader keeps of a module, as lines that do not depend on how it numbered
//! things or on which of several equal forms a constant has.

use lanewright_ir::*;
use lanewright_reader::{Options, ReadError, read};

pub fn of(input: &[u8]) -> Result<Vec<String>, ReadError> {
    let program = read(input, Options::default())?;
    let (module, mut reader) = (program.module(), program.body_reader());
    let mut lines = vec![format!(
        "{} {:?} {:?} {}",
        module.triple,
        module.data_layout(),
        module.flags,
        module.asm.escape_ascii()
    )];
    // Bitcode groups globals by kind, and LLVM renames intrinsics and gives them attributes.
    let mut globals: Vec<_> = module.globals.iter().collect();
    globals.retain(|(_, global)| global.function().is_none_or(|found| found.intrinsic.is_none()));
    globals.sort_by_key(|(_, global)| (&global.name, global.function().is_some()));
    let empty = Body::new(module);
    for (id, global) in globals {
        lines.push(Describer(empty.view(module)).global(global));
        if global.body().is_some() {
            Describer(reader.read(id)?.view(module)).body(&mut lines);
        }
    }
    Ok(lines)
}

#[derive(Clone, Copy)]
struct Describer<'v>(View<'v>);

impl Describer<'_> {
    fn types(self, list: &[TypeId]) -> String {
        list.iter().map(|&ty| self.ty(ty)).collect::<Vec<_>>().join(", ")
    }

    fn ty(self, ty: TypeId) -> String {
        let types = self.0.types();
        match ty.some().map(|ty| types.kind(ty)) {
            None => "none".into(),
            Some(TypeKind::Array { len, element }) => format!("[{len} x {}]", self.ty(element)),
            Some(TypeKind::Struct { fields, packed }) => {
                format!("{{{} packed={packed}}}", self.types(types.list(fields)))
            }
            Some(TypeKind::Function { ret, params, vararg }) => {
                format!("{} ({} vararg={vararg})", self.ty(ret), self.types(types.list(params)))
            }
            Some(_) => format!("{}:{}", types.display(ty), types.min_bits(ty)),
        }
    }

    fn attributes(self, attrs: AttrsId) -> String {
        let all = self.0.attributes();
        let FunctionAttrs { flags, align_stack, vscale_range, strings } = *all.function(attrs);
        let mut strings: Vec<_> = all.strings(strings).collect();
        strings.sort_unstable();
        let result = [all.ret(attrs)];
        let parameters = result.iter().chain(all.params(attrs));
        let parameters: Vec<_> = parameters
            .map(|one| (one.flags, one.align, one.align_stack, self.ty(one.ty)))
            .collect();
        format!("{flags:?} {align_stack:?} {vscale_range:?} {strings:?} {parameters:?}")
    }

    fn name(self, global: GlobalId) -> String {
        let global = &self.0.module.globals[global];
        match global.function().and_then(|function| function.intrinsic) {
            Some(intrinsic) => format!("{intrinsic:?}"),
            None => format!("@{}", global.name.escape_ascii()),
        }
    }

    fn global(self, global: &Global) -> String {
        let value = |value: Option<Value>| value.map(|value| self.value(value));
        let kind = match &global.kind {
            GlobalKind::Function(function) => format!(
                "{:?} {} {:?} {:?} defined={}",
                function.conv,
                self.attributes(function.attrs),
                [function.personality, function.prefix, function.prologue].map(value),
                function.gc,
                function.body.is_some(),
            ),
            GlobalKind::Variable(variable) => format!(
                "{:?} {:?} {:?}",
                value(variable.initializer),
                (variable.constant, variable.externally_initialized, variable.code_model),
                variable.attrs.map(|attrs| self.attributes(attrs)),
            ),
            GlobalKind::Alias { aliasee } => format!("alias {}", self.value(*aliasee)),
            GlobalKind::IFunc { resolver } => format!("ifunc {}", self.value(*resolver)),
        };
        format!(
            "@{} {} {:?} {:?} {:?} {kind}",
            global.name.escape_ascii(),
            self.ty(global.value_type),
            (global.address_space, global.linkage, global.visibility, global.dso_local),
            (global.unnamed_addr, global.thread_local, &global.section, global.align),
            global.comdat.map(|comdat| &self.0.module.comdats[comdat]),
        )
    }

    fn value(self, value: Value) -> String {
        let (view, ty) = (self.0, self.0.type_of(value));
        let Some(constant) = view.constant(value) else {
            let local = value.as_local().unwrap();
            return match view.body.locals[local].definition.some() {
                Some(inst) => format!("%{}", inst.0),
                None => format!("argument{}", local.0),
            };
        };
        let mut operands = Vec::new();
        constant.for_each_operand(|operand| operands.push(self.value(operand)));
        let head = match (constant, view.types().kind(ty)) {
            (Constant::Cast { op: CastOp::Bitcast, value }, _) if view.type_of(value) == ty => {
                return self.value(value);
            }
            (Constant::Gep { base, indices, .. }, TypeKind::Pointer(_))
                if indices.iter().all(|&index| view.int(index) == Some(0)) =>
            {
                return self.value(base);
            }
            (Constant::Data(bytes), TypeKind::Vector { element, .. }) => {
                let lanes = bytes.chunks(view.types().min_bits(element) as usize / 8);
                let bits =
                    lanes.map(|lane| lane.iter().rfold(0, |sum, &b| sum << 8 | u64::from(b)));
                operands = bits.map(|bits| format!("{} {bits:#x}[]", self.ty(element))).collect();
                "aggregate".into()
            }
            (Constant::Splat(_), TypeKind::Vector { count, .. }) => {
                operands = vec![operands[0].clone(); count.min as usize];
                "aggregate".into()
            }
            (Constant::Aggregate(_), _) => "aggregate".into(),
            (Constant::Int(bits), _) => format!("{bits:#x}"),
            (Constant::Float(bits), _) => format!("{bits:#x}"),
            (Constant::Global(global), _) => self.name(global),
            (Constant::NoCfi(global), _) => format!("no_cfi {}", self.name(global)),
            (Constant::DsoLocalEquivalent(global), _) => format!("local {}", self.name(global)),
            (Constant::BlockAddress { function, block }, _) => {
                format!("{} {block:?}", self.name(function))
            }
            (Constant::Cast { op, .. }, _) => op.name().into(),
            (Constant::Binary { op, .. }, _) => op.name().into(),
            (Constant::ICmp { predicate, .. }, _) => format!("icmp {predicate:?}"),
            (Constant::FCmp { predicate, .. }, _) => format!("fcmp {predicate:?}"),
            (Constant::Gep { source, .. }, _) => format!("getelementptr {}", self.ty(source)),
            _ if operands.is_empty() => format!("{constant:?}"),
            _ => format!("{:?}", std::mem::discriminant(&constant)),
        };
        format!("{} {head}[{}]", self.ty(ty), operands.join(", "))
    }

    fn body(self, lines: &mut Vec<String>) {
        let body = self.0.body;
        for (id, block) in body.blocks.iter() {
            lines.push(format!("{id:?} address_taken={}", block.address_taken));
            for inst in body.block_insts(id) {
                let (mut operands, mut successors) = (Vec::new(), Vec::new());
                body.for_each_operand(&inst.kind, |value| operands.push(self.value(value)));
                body.for_each_successor(&inst.kind, |block| successors.push(block));
                lines.push(format!(
                    "{} {} {:?} {} {operands:?} {successors:?}",
                    self.ty(body.result_type(inst)),
                    inst.kind.name(),
                    inst.flags,
                    self.details(inst.kind),
                ));
            }
        }
    }

    /// What an instruction holds besides values and successors.
    fn details(self, kind: InstKind) -> String {
        use InstKind::*;
        let body = self.0.body;
        match kind {
            ICmp { predicate, .. } => predicate.name().into(),
            FCmp { predicate, .. } => predicate.name().into(),
            Phi { incoming } => {
                format!("{:?}", Vec::from_iter(self.0.edges(incoming).iter().map(|e| e.block)))
            }
            Alloca { ty, align, .. } => format!("{} {align:?}", self.ty(ty)),
            Load { access, .. } | Store { access, .. } => format!("{access:?}"),
            Gep { source, .. } => self.ty(source),
            Fence { .. } => format!("{kind:?}"),
            CmpXchg { access, failure, weak, .. } => format!("{access:?} {failure:?} {weak}"),
            AtomicRmw { op, access, .. } => format!("{op:?} {access:?}"),
            ExtractValue { indices, .. } | InsertValue { indices, .. } => {
                format!("{:?}", indices.of(&body.indices))
            }
            LandingPad { cleanup, .. } => cleanup.to_string(),
            Call(call) | Invoke { call, .. } | CallBr { call, .. } => {
                let call = body.calls[call];
                let bundles = call.bundles.of(&body.bundles).iter();
                let bundles: Vec<_> = bundles.map(|one| (one.tag, one.operands.len)).collect();
                let (ty, attrs) = (self.ty(call.function_type), self.attributes(call.attrs));
                format!("{ty} {attrs} {:?} {:?} {bundles:?}", call.conv, call.tail)
            }
            _ => String::new(),
        }
    }
}
