//! Settles what the options, the module and the host together ask for.

use lanewright_ir as ir;
use lanewright_mir::{CodeModel, Features, RelocationModel, Unsupported};

use crate::suggestion::unknown;
use crate::targets::{self, Switch, Target};
use crate::{CodeModel as Chosen, Error, ErrorKind, Options};

/// In the order in which the module flag "Code Model" numbers them.
pub const CODE_MODELS: [(&str, Chosen); 5] = [
    ("tiny", Chosen::Tiny),
    ("small", Chosen::Small),
    ("kernel", Chosen::Kernel),
    ("medium", Chosen::Medium),
    ("large", Chosen::Large),
];

/// The target for a module that has this triple, with its processor and features checked.
pub(crate) struct Settings<'a> {
    pub options: &'a Options,
    pub target: &'static Target,
    pub triple: String,
    /// For functions that name no processor.
    cpu_features: Features,
    /// The ABI that the options or else the module name.
    abi: Option<&'a str>,
}

impl<'a> Settings<'a> {
    pub fn new(options: &'a Options, module_triple: &str) -> Result<Self, Error> {
        let (target, triple) = find_target(options, module_triple)?;
        let mistyped = |what, name, choices: &[&str]| {
            Error::new(ErrorKind::Options, unknown(what, name, choices))
        };
        let cpu =
            options.cpu.as_deref().filter(|cpu| !cpu.is_empty()).unwrap_or(target.default_cpu);
        let cpu_features =
            (target.features_of)(cpu).ok_or_else(|| mistyped("CPU", cpu, &(target.cpu_names)()))?;
        if !options.features.is_empty() {
            let known = (target.feature_names)();
            if let Some((name, _)) =
                switches(&options.features).find(|(name, _)| !known.contains(name))
            {
                return Err(mistyped("feature", name, &known));
            }
        }
        let abi = options.abi.as_deref().filter(|abi| !abi.is_empty());
        if let Some(abi) = abi.filter(|abi| !target.abis.contains(abi)) {
            return Err(mistyped("ABI", abi, target.abis));
        }
        Ok(Self { options, target, triple, cpu_features, abi })
    }

    /// A module may have its own alignments, but neither other pointers nor another byte order.
    pub fn check_data_layout(&self, layout: &ir::DataLayout) -> Result<(), Error> {
        let ir::PointerLayout { bits, index_bits, .. } = layout.pointer(0);
        let own = self.target.hooks.machine().pointer_bits;
        let feature = match () {
            () if layout.big_endian => "big-endian byte order".into(),
            () if bits != own => format!("pointers of {bits} bits"),
            () if index_bits != own => format!("indices of {index_bits} bits"),
            () => return Ok(()),
        };
        Err(self.unsupported(None, format_args!("a data layout with {feature}")))
    }

    /// Takes the module's processor and ABI, each unless the options name one.
    pub fn adopt_flags(&mut self, module: &ir::Module) -> Result<(), Error> {
        if self.options.cpu.as_deref().is_none_or(str::is_empty)
            && let Some(features) = self.target.hooks.module_processor(module)
        {
            self.cpu_features = features;
        }
        let written = module.string_flag("target-abi").filter(|abi| !abi.is_empty());
        if let (None, Some(written)) = (self.abi, written) {
            let known = self.target.abis.iter().find(|&&abi| abi == written);
            let refuse = || self.unsupported(None, format_args!("the ABI {written}"));
            self.abi = Some(known.ok_or_else(refuse)?);
        }
        Ok(())
    }

    pub fn relocation_model(&self, module: &ir::Module) -> RelocationModel {
        match self.options.relocation_model.internal() {
            RelocationModel::Pic if module.int_flag("PIE Level").is_some_and(|level| level > 0) => {
                RelocationModel::Pie
            }
            asked => asked,
        }
    }

    pub fn code_model(&self, module: &ir::Module) -> Result<CodeModel, Error> {
        let written =
            module.int_flag("Code Model").and_then(|number| CODE_MODELS.get(number as usize));
        self.code_model_or(written.map(|&(_, model)| model.internal()).unwrap_or_default())
    }

    /// The options' code model or else `written`, if the target has it.
    pub fn code_model_or(&self, written: CodeModel) -> Result<CodeModel, Error> {
        let model = self.options.code_model.map_or(written, Chosen::internal);
        match CODE_MODELS.iter().find(|&&(_, each)| each.internal() == model) {
            Some((name, _)) if !self.target.code_models.contains(&model) => {
                Err(self.unsupported(None, format_args!("the {name} code model")))
            }
            _ => Ok(model),
        }
    }

    /// The features of a function with these attributes. As in llc, its processor wins over the
    /// option's, and the option's switches come after its own. The last switch is the ABI.
    pub fn features(
        &self,
        cpu: Option<&str>,
        written: Option<&str>,
    ) -> Result<Features, Unsupported> {
        let Target { features_of, switch_features, default_cpu, .. } = self.target;
        // A processor newer than this build can run the baseline, and its features are spelled out.
        let of_cpu = cpu
            .filter(|cpu| !cpu.is_empty())
            .and_then(|cpu| features_of(cpu).or_else(|| features_of(default_cpu)));
        let all = switches(written.unwrap_or_default()).chain(switches(&self.options.features));
        let all = all.chain(self.options.strict_subnormals.then_some(("strict-subnormals", true)));
        let all: Vec<_> = all.chain(self.abi.map(|abi| (abi, true))).collect();
        switch_features(of_cpu.unwrap_or(self.cpu_features), &all)
    }

    /// What describes an object with no code. Only the ABI matters there, so a clash between it
    /// and the default processor is no error.
    pub fn default_features(&self) -> Features {
        self.features(None, None).unwrap_or(self.cpu_features)
    }

    pub fn unsupported(&self, function: Option<&str>, construct: impl std::fmt::Display) -> Error {
        let place = function.map(|name| format!(" in function '{name}'")).unwrap_or_default();
        let message = format!("cannot compile {construct}{place} for {}", self.target.name);
        Error::new(ErrorKind::Unsupported, message)
    }
}

pub(crate) fn find_target(
    options: &Options,
    module_triple: &str,
) -> Result<(&'static Target, String), Error> {
    let triple = options.triple.as_deref().filter(|triple| !triple.is_empty());
    targets::find(triple.unwrap_or(module_triple), options.architecture.as_deref())
}

fn switches(list: &str) -> impl Iterator<Item = Switch<'_>> {
    list.split(',').filter(|switch| !switch.is_empty()).map(|switch| {
        match switch.strip_prefix('-') {
            Some(name) => (name, false),
            None => (switch.strip_prefix('+').unwrap_or(switch), true),
        }
    })
}
