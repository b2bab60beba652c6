//! The bearer tokens in force, which can be replaced while calls run.

use std::sync::{Arc, PoisonError, RwLock};

use subtle::ConstantTimeEq;
use tokio_util::sync::CancellationToken;

/// Has no `Debug`, so that the secret cannot reach a log.
pub(crate) struct NamedToken {
    pub(crate) caller: Arc<str>,
    pub(crate) secret: String,
}

struct InForce {
    token: NamedToken,
    withdrawn: CancellationToken,
}

/// Clones share the tokens. While there are none, nobody is let in.
#[derive(Clone, Default)]
pub(crate) struct Tokens(Arc<RwLock<Vec<InForce>>>);

impl Tokens {
    /// A secret that stays keeps its open streams, even under another name. No two secrets may be
    /// equal.
    pub(crate) fn replace(&self, tokens: Vec<NamedToken>) {
        let mut in_force = self.0.write().unwrap_or_else(PoisonError::into_inner);
        let mut old = std::mem::take(&mut *in_force);
        for token in tokens {
            let place = old.iter().position(|old| old.token.secret == token.secret);
            let withdrawn = match place {
                Some(place) => old.remove(place).withdrawn,
                None => CancellationToken::new(),
            };
            in_force.push(InForce { token, withdrawn });
        }
        for gone in &old {
            gone.withdrawn.cancel();
        }
    }

    /// The caller's name, and what is cancelled when this token is withdrawn.
    pub(super) fn find(&self, given: &str) -> Option<(Arc<str>, CancellationToken)> {
        let in_force = self.0.read().unwrap_or_else(PoisonError::into_inner);
        let is_given =
            |known: &&InForce| known.token.secret.as_bytes().ct_eq(given.as_bytes()).into();
        let found = in_force.iter().find(is_given)?;
        Some((found.token.caller.clone(), found.withdrawn.clone()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn token(caller: &str, secret: &str) -> NamedToken {
        NamedToken { caller: caller.into(), secret: secret.into() }
    }

    #[test]
    fn only_a_whole_secret_names_its_caller() {
        let tokens = Tokens::default();
        assert!(tokens.find("").is_none());
        tokens.replace(vec![token("ann", "apple"), token("bob", "berry")]);
        assert_eq!(&*tokens.find("berry").unwrap().0, "bob");
        for wrong in ["", "appl", "apples", "Apple", "ann"] {
            assert!(tokens.find(wrong).is_none(), "{wrong}");
        }
    }

    #[test]
    fn a_secret_is_withdrawn_when_it_goes_and_not_when_it_is_renamed() {
        let tokens = Tokens::default();
        tokens.replace(vec![token("ann", "apple"), token("bob", "berry")]);
        let [apple, berry] = ["apple", "berry"].map(|secret| tokens.find(secret).unwrap().1);
        tokens.replace(vec![token("robert", "berry")]);
        assert!(apple.is_cancelled() && tokens.find("apple").is_none());
        assert!(!berry.is_cancelled());
        assert_eq!(&*tokens.find("berry").unwrap().0, "robert");
        tokens.replace(Vec::new());
        assert!(berry.is_cancelled());
    }
}
