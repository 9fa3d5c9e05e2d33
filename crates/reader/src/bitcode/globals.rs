//! The records that declare variables, functions, aliases and ifuncs.

use lanewright_ir::{
    AttrsId, BodyExtent, CallingConv, ComdatId, Constant, Function, Global, GlobalKind, Linkage,
    Module, Name, TlsModel, TypeId, UnnamedAddr, Value, Variable, Visibility,
};

use super::module::{ALIAS, FUNCTION, VARIABLE};
use super::operators::alignment;
use super::stream::{Fields, Record};
use super::{Index, Result};

pub struct GlobalReader<'a> {
    /// The string table.
    names: &'a [u8],
    pub sections: Vec<Vec<u8>>,
    pub collectors: Vec<Vec<u8>>,
    /// One more than the highest value that a global refers to.
    pub values_needed: u64,
}

impl<'a> GlobalReader<'a> {
    pub fn new(names: &'a [u8]) -> Self {
        Self { names, sections: Vec::new(), collectors: Vec::new(), values_needed: 0 }
    }

    pub fn name(&self, fields: &mut Fields) -> Result<Name<'a>> {
        let [offset, size] = fields.array()?;
        let name = self.names.get(offset as usize..).and_then(|rest| rest.get(..size as usize));
        name.map(Name::Borrowed).ok_or("a name lies outside the string table")
    }

    pub fn read(
        &mut self,
        code: u64,
        record: &Record,
        index: &Index,
        module: &mut Module<'a>,
    ) -> Result<()> {
        let mut fields = record.fields();
        let name = self.name(&mut fields)?;
        let ty = index.ty(fields.next()?)?;
        let mut global = match code {
            VARIABLE => self.variable(name, ty, fields, index)?,
            FUNCTION if module.types.is_function(ty) => self.function(name, ty, fields, index)?,
            FUNCTION => return Err("a function's type is not a function type"),
            _ => self.indirect_symbol(name, ty, fields, code == ALIAS)?,
        };
        global.offset = record.position / 8;
        if global.linkage.is_local() {
            global.visibility = Visibility::Default;
        }
        if global.comdat.is_some_and(|comdat| module.comdats.get(comdat).is_none()) {
            return Err("reference to a comdat that does not exist");
        }
        let pointer = module.types.pointer(global.address_space.into())?;
        module.constants.push(pointer, Constant::Global(module.globals.push(global)));
        Ok(())
    }

    fn variable(
        &mut self,
        name: Name<'a>,
        ty: TypeId,
        mut fields: Fields,
        index: &Index,
    ) -> Result<Global<'a>> {
        const CODE_MODELS: [&str; 5] = ["tiny", "small", "kernel", "medium", "large"];
        let [flags, initializer, linkage, align, section] = fields.array()?;
        let [visibility, tls, unnamed, external, _dll, comdat, attrs, dso_local] =
            optional(&mut fields);
        let [_partition, _, _sanitizers, code_model] = optional(&mut fields);
        let variable = Variable {
            initializer: self.optional_value(initializer),
            constant: flags & 1 != 0,
            externally_initialized: external != 0,
            attrs: Some(index.attributes(attrs)?).filter(|&attrs| attrs != AttrsId::EMPTY),
            code_model: one_based(&CODE_MODELS, code_model, "unknown code model")?,
        };
        Ok(Global {
            address_space: address_space(flags >> 2),
            thread_local: tls_model(tls)?,
            section: self.section(section)?,
            align: alignment(align)?,
            comdat: comdat_id(comdat),
            ..symbol(
                name,
                ty,
                GlobalKind::Variable(variable),
                [linkage, visibility, unnamed, dso_local],
            )?
        })
    }

    fn function(
        &mut self,
        name: Name<'a>,
        ty: TypeId,
        mut fields: Fields,
        index: &Index,
    ) -> Result<Global<'a>> {
        let [conv, is_declaration, linkage, attrs, align, section, visibility] = fields.array()?;
        let [gc, unnamed, prologue, _dll, comdat, prefix, personality, dso_local, space] =
            optional(&mut fields);
        let function = Function {
            conv: CallingConv::from_number(conv),
            attrs: index.attributes(attrs)?,
            intrinsic: None,
            personality: self.optional_value(personality),
            prefix: self.optional_value(prefix),
            prologue: self.optional_value(prologue),
            gc: one_based(&self.collectors, gc, "unknown garbage collector")?.map(Name::Owned),
            body: (is_declaration == 0).then(BodyExtent::default),
        };
        Ok(Global {
            address_space: address_space(space),
            section: self.section(section)?,
            align: alignment(align)?,
            comdat: comdat_id(comdat),
            ..symbol(
                name,
                ty,
                GlobalKind::Function(function),
                [linkage, visibility, unnamed, dso_local],
            )?
        })
    }

    /// An alias or an ifunc.
    fn indirect_symbol(
        &mut self,
        name: Name<'a>,
        ty: TypeId,
        mut fields: Fields,
        is_alias: bool,
    ) -> Result<Global<'a>> {
        let [space, target, linkage, visibility] = fields.array()?;
        let target = self.value(target);
        let (kind, [_dll, tls, unnamed]) = if is_alias {
            (GlobalKind::Alias { aliasee: target }, optional(&mut fields))
        } else {
            (GlobalKind::IFunc { resolver: target }, [0; 3])
        };
        Ok(Global {
            address_space: address_space(space),
            thread_local: tls_model(tls)?,
            ..symbol(name, ty, kind, [linkage, visibility, unnamed, fields.optional()])?
        })
    }

    fn value(&mut self, number: u64) -> Value {
        self.values_needed = self.values_needed.max(number.saturating_add(1));
        Value::module_constant(number as usize)
    }

    fn optional_value(&mut self, number: u64) -> Option<Value> {
        number.checked_sub(1).map(|number| self.value(number))
    }

    fn section(&self, number: u64) -> Result<Option<Name<'a>>> {
        let name = one_based(&self.sections, number, "reference to a section that does not exist")?;
        Ok(name.map(Name::Owned))
    }
}

/// A global with the four properties that every kind has.
fn symbol<'a>(
    name: Name<'a>,
    ty: TypeId,
    kind: GlobalKind<'a>,
    [linkage, visibility, unnamed_addr, dso_local]: [u64; 4],
) -> Result<Global<'a>> {
    Ok(Global {
        linkage: match linkage {
            0 => Linkage::External,
            2 => Linkage::Appending,
            3 => Linkage::Internal,
            7 => Linkage::ExternWeak,
            8 => Linkage::Common,
            9 => Linkage::Private,
            12 => Linkage::AvailableExternally,
            16 => Linkage::Weak,
            17 => Linkage::WeakOdr,
            18 => Linkage::LinkOnce,
            19 => Linkage::LinkOnceOdr,
            _ => return Err("unknown linkage"),
        },
        visibility: *Visibility::ALL.get(visibility as usize).ok_or("unknown visibility")?,
        unnamed_addr: match unnamed_addr {
            1 => UnnamedAddr::Global,
            2 => UnnamedAddr::Local,
            _ => UnnamedAddr::None,
        },
        dso_local: dso_local == 1,
        ..Global::new(name, ty, kind)
    })
}

fn optional<const N: usize>(fields: &mut Fields) -> [u64; N] {
    std::array::from_fn(|_| fields.optional())
}

/// An entry of a table that is numbered from one, with zero for none.
fn one_based<T: Clone>(table: &[T], number: u64, missing: &'static str) -> Result<Option<T>> {
    let entry = number.checked_sub(1).map(|index| table.get(index as usize).ok_or(missing));
    Ok(entry.transpose()?.cloned())
}

fn tls_model(number: u64) -> Result<Option<TlsModel>> {
    one_based(TlsModel::ALL, number, "unknown thread-local model")
}

/// Like `address_space`, this saturates so that a later check of the range sees an excess.
fn comdat_id(number: u64) -> Option<ComdatId> {
    number.checked_sub(1).map(|index| ComdatId(index.try_into().unwrap_or(u32::MAX)))
}

fn address_space(number: u64) -> u32 {
    number.try_into().unwrap_or(u32::MAX)
}
