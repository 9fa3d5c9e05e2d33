//! The grammar of variables, aliases, ifuncs and the headers of functions.

use lanewright_ir::{
    AttrsId, BodyExtent, ComdatId, Function, Global, GlobalKind, Linkage, Name, ParamAttrs,
    TlsModel, TypeId, TypeKind, UnnamedAddr, Variable, Visibility,
};

use super::attributes::AttributeGroup;
use super::constants::is_operator;
use super::cursor::Symbol;
use super::module::ModuleScope;
use super::parser::{Parser, Scope};
use super::{Locate, Parameter, Result, fail};

const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];

impl<'a> Parser<'_, 'a, ModuleScope<'_, 'a>> {
    /// Reads a global of any kind. `braces` is where the outline saw a body. The names of a
    /// definition's parameters are appended to `parameters`.
    pub fn global_entity(
        &mut self,
        braces: BodyExtent,
        parameters: &mut Vec<Parameter<'a>>,
    ) -> Result<Global<'a>> {
        let kind = GlobalKind::Variable(Variable::default());
        let mut global = Global::new(Name::default(), TypeId::NONE, kind);
        global.offset = self.text.position;
        if self.text.eat_keyword("define") {
            self.function(&mut global, Some(braces), parameters)?;
        } else if self.text.eat_keyword("declare") {
            self.function(&mut global, None, parameters)?;
        } else {
            self.name(&mut global)?;
            self.text.expect(b'=')?;
            self.data_or_alias(&mut global)?;
        }
        if global.linkage.is_local() {
            global.visibility = Visibility::Default;
        }
        Ok(global)
    }

    fn name(&mut self, global: &mut Global<'a>) -> Result<()> {
        if let Symbol::Name(name) = self.text.symbol_with(b'@', "a name that starts with '@'")? {
            global.name = name;
        }
        Ok(())
    }

    /// The linkage and the other single words, in any order. Returns whether there is a linkage.
    fn qualifiers(&mut self, global: &mut Global) -> Result<bool> {
        let mut has_linkage = false;
        loop {
            let text = &mut self.text;
            if let Some(linkage) = text.eat_one_of(Linkage::from_name) {
                (global.linkage, has_linkage) = (linkage, true);
            } else if let Some(visibility) = text.eat_one_of(Visibility::from_name) {
                global.visibility = visibility;
            } else if text.eat_keyword("dso_local") {
                global.dso_local = true;
            } else if text.eat_keyword("unnamed_addr") {
                global.unnamed_addr = UnnamedAddr::Global;
            } else if text.eat_keyword("local_unnamed_addr") {
                global.unnamed_addr = UnnamedAddr::Local;
            } else if text.eat_keyword("thread_local") {
                global.thread_local = Some(TlsModel::GeneralDynamic);
                if text.eat(b'(') {
                    let what = "'localdynamic', 'initialexec' or 'localexec'";
                    global.thread_local = Some(text.one_of(TlsModel::from_name, what)?);
                    text.expect(b')')?;
                }
            } else if matches!(text.word(), b"dso_preemptable" | b"dllimport" | b"dllexport") {
                text.skip_token()?;
            } else if let Some(space) = self.address_space()? {
                global.address_space = space;
            } else {
                return Ok(has_linkage);
            }
        }
    }

    /// Reads a property that variables and functions share, if one is next.
    fn placement(&mut self, global: &mut Global<'a>) -> Result<bool> {
        if self.text.eat_keyword("align") {
            global.align = Some(self.alignment()?);
        } else if self.text.eat_keyword("section") {
            global.section = Some(self.text.string()?).filter(|name| !name.is_empty());
        } else if self.text.eat_keyword("partition") {
            self.text.raw_string()?;
        } else if self.text.is_at("comdat") {
            global.comdat = Some(self.comdat(&global.name)?);
        } else if self.text.peek() == b'!' {
            self.scratch
                .debug_attachments
                .extend(self.text.is_at("!dbg").then_some(self.text.position));
            self.text.skip_attachment()?;
        } else {
            return Ok(false);
        }
        Ok(true)
    }

    /// `comdat($name)`, or `comdat` for the one with the global's own name.
    fn comdat(&mut self, own_name: &Name<'a>) -> Result<ComdatId> {
        let (mut offset, mut name) = (self.text.position, Symbol::Name(own_name.clone()));
        self.text.expect_keyword("comdat")?;
        if self.text.eat(b'(') {
            offset = self.text.position;
            name = self.text.symbol_with(b'$', "the name of a comdat")?;
            self.text.expect(b')')?;
        }
        match self.index.comdats.get(&name) {
            Some(&comdat) => Ok(comdat),
            None => fail(offset, format!("use of undefined comdat '${name}'")),
        }
    }

    fn data_or_alias(&mut self, global: &mut Global<'a>) -> Result<()> {
        let has_linkage = self.qualifiers(global)?;
        let externally_initialized = self.text.eat_keyword("externally_initialized");
        let word = self.text.word();
        if !matches!(word, b"global" | b"constant" | b"alias" | b"ifunc") {
            return self.text.expected("'global', 'constant', 'alias' or 'ifunc'");
        }
        self.text.advance(word.len());
        if let b"alias" | b"ifunc" = word {
            return self.indirect_symbol(global, word == b"alias");
        }

        let constant = word == b"constant";
        let mut variable = Variable { constant, externally_initialized, ..Variable::default() };
        global.value_type = self.ty()?;
        if !(has_linkage && matches!(global.linkage, Linkage::External | Linkage::ExternWeak)) {
            variable.initializer = Some(self.constant(global.value_type)?);
        }
        while self.text.eat(b',') {
            if self.text.eat_keyword("code_model") {
                let (start, name) = (self.text.position, self.text.raw_string()?);
                let model = CODE_MODELS.into_iter().find(|model| model.as_bytes() == name);
                variable.code_model = Some(model.ok_or("unknown code model").at(start)?);
            } else if self.text.word().starts_with(b"no_sanitize")
                || self.text.word().starts_with(b"sanitize_")
            {
                self.text.skip_token()?;
            } else if !self.placement(global)? {
                return self.text.expected("a property of the variable, such as 'align'");
            }
        }
        if matches!(self.text.peek(), b'#' | b'"') {
            let mut group = AttributeGroup::default();
            self.function_attributes(&mut group, false)?;
            let attrs = self.scope.attributes().intern(group.attrs, ParamAttrs::EMPTY, &[]);
            variable.attrs = Some(attrs).filter(|&attrs| attrs != AttrsId::EMPTY);
        }
        global.kind = GlobalKind::Variable(variable);
        Ok(())
    }

    /// An alias or an ifunc. Old releases write the linkage here, and only the target's type.
    fn indirect_symbol(&mut self, global: &mut Global<'a>, is_alias: bool) -> Result<()> {
        self.qualifiers(global)?;
        let written = self.written_type()?;
        let (target, ty) = if written.pointee != TypeId::NONE && self.text.peek() != b',' {
            global.value_type = written.pointee;
            (self.constant(written.ty)?, written.ty)
        } else {
            global.value_type = written.ty;
            self.text.expect(b',')?;
            if is_operator(self.text.word()) {
                self.expression(0)?
            } else {
                self.typed_constant(0)?
            }
        };
        if let TypeKind::Pointer(space) = self.scope.types().kind(ty) {
            global.address_space = space;
        }
        global.kind = match is_alias {
            true => GlobalKind::Alias { aliasee: target },
            false => GlobalKind::IFunc { resolver: target },
        };
        while self.text.eat(b',') {
            if !self.placement(global)? {
                return self.text.expected("'partition' or a metadata attachment");
            }
        }
        Ok(())
    }

    fn function(
        &mut self,
        global: &mut Global<'a>,
        body: Option<BodyExtent>,
        parameters: &mut Vec<Parameter<'a>>,
    ) -> Result<()> {
        while self.text.peek() == b'!' {
            self.text.skip_attachment()?;
        }
        global.address_space = self.scope.types().data_layout().program_address_space;
        self.qualifiers(global)?;
        let (conv, result_attrs, _) = self.result_attributes()?;
        let (start, result) = (self.text.position, self.ty()?);
        self.name(global)?;
        let first = parameters.len();
        let vararg = self.parameters(parameters)?;
        let ty = self.scope.types().function(result, &self.scratch.types, vararg);
        global.value_type = ty.at(start)?;
        self.scratch.types.clear();

        let mut function = Function { conv, ..Function::default() };
        let group = self.function_properties(global, &mut function)?;
        global.align = global.align.or(group.align);
        function.attrs =
            self.scope.attributes().intern(group.attrs, result_attrs, &self.scratch.parameters);
        match body {
            Some(outlined) => function.body = Some(self.skip_body(outlined)?),
            None => parameters.truncate(first),
        }
        global.kind = GlobalKind::Function(function);
        Ok(())
    }

    /// Leaves the types and the attributes in the scratch lists. Returns whether `...` ends them.
    fn parameters(&mut self, parameters: &mut Vec<Parameter<'a>>) -> Result<bool> {
        self.text.expect(b'(')?;
        self.scratch.parameters.clear();
        while self.text.list_continues(b')', self.scratch.parameters.is_empty())? {
            if self.ellipsis()? {
                return Ok(true);
            }
            let written = self.written_type()?;
            let attrs = self.parameter_attributes(written.pointee)?;
            self.scratch.types.push(written.ty);
            self.scratch.parameters.push(attrs);
            let offset = self.text.position;
            let name = (self.text.peek() == b'%').then(|| self.text.symbol()).transpose()?;
            parameters.push(Parameter { name, offset });
        }
        Ok(false)
    }

    /// Everything between the parameters and the body, in any order.
    fn function_properties(
        &mut self,
        global: &mut Global<'a>,
        function: &mut Function<'a>,
    ) -> Result<AttributeGroup> {
        let mut group = AttributeGroup::default();
        loop {
            let start = self.text.position;
            if matches!(self.text.word(), b"unnamed_addr" | b"local_unnamed_addr" | b"addrspace") {
                self.qualifiers(global)?;
            }
            self.function_attributes(&mut group, false)?;
            if self.text.eat_keyword("gc") {
                function.gc = Some(self.text.string()?);
            } else if self.text.eat_keyword("prefix") {
                function.prefix = Some(self.typed_constant(0)?.0);
            } else if self.text.eat_keyword("prologue") {
                function.prologue = Some(self.typed_constant(0)?.0);
            } else if self.text.eat_keyword("personality") {
                function.personality = Some(self.typed_constant(0)?.0);
            } else if !self.placement(global)? && self.text.position == start {
                return Ok(group);
            }
        }
    }

    fn skip_body(&mut self, outlined: BodyExtent) -> Result<BodyExtent> {
        let offset = self.text.position;
        if self.text.peek() != b'{' {
            return self.text.expected("'{' and the function's body");
        }
        if offset != outlined.offset {
            return Ok(BodyExtent { offset, size: self.text.skip_group()? - offset });
        }
        self.text.move_to(offset + outlined.size);
        Ok(outlined)
    }
}
