//! Which layers to ask for, and why one is off.

use std::env;

use rustix::process::geteuid;

use model::{Layer, Pending};

/// The environment variable that lists layers to turn off, so that tests can run every fallback.
const DISABLE_VARIABLE: &str = "PATHGRADE_DISABLE";

/// Every layer that [`DISABLE_VARIABLE`] does not name.
pub fn wanted() -> Result<Vec<Layer>, Pending> {
    all_except(&env::var(DISABLE_VARIABLE).unwrap_or_default())
}

/// `disabled` is a list of names, separated by commas.
fn all_except(disabled: &str) -> Result<Vec<Layer>, Pending> {
    let mut layers = Layer::ALL.to_vec();
    for name in disabled.split(',').filter(|name| !name.is_empty()) {
        let Some(disabled_layer) = Layer::from_name(name.trim()) else {
            let known = Layer::ALL.map(Layer::name).join(", ");
            return Err(Pending::fault(format!(
                "{DISABLE_VARIABLE} names {name:?}, but the layers are {known}"
            )));
        };
        layers.retain(|&layer| layer != disabled_layer);
    }
    Ok(layers)
}

/// Why `layer` is off, and how to get it. `namespace_error` is why namespaces failed, if they did.
pub fn why_off(layer: Layer, namespace_error: Option<&str>) -> String {
    if wanted().is_ok_and(|wanted| !wanted.contains(&layer)) {
        return format!("{DISABLE_VARIABLE} names it");
    }
    if layer == Layer::User && !geteuid().is_root() {
        return "only root needs it".to_owned();
    }
    if !cfg!(target_os = "linux") {
        return "it needs Linux".to_owned();
    }
    match (layer, namespace_error) {
        (Layer::Landlock, _) => {
            "this kernel takes none of its rules; it needs Linux 5.13 or later, with `landlock` in \
             the `lsm=` boot setting"
                .to_owned()
        }
        (Layer::Namespaces, Some(error)) => {
            format!("{error}; an administrator can allow unprivileged user namespaces")
        }
        _ => "this kernel or container does not allow it".to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn layers_are_turned_off_by_name_in_any_letter_case() {
        assert_eq!(all_except("").ok(), Some(Layer::ALL.to_vec()));
        let left = vec![Layer::Seccomp, Layer::Namespaces, Layer::Limits, Layer::Sweep];
        assert_eq!(all_except("Landlock, USER,").ok(), Some(left));
    }

    #[test]
    fn an_unknown_layer_is_an_error() {
        assert!(all_except("landlock,network").is_err());
    }
}
