pub fn outcome() -> &'static str {
    std::panic::set_hook(Box::new(|_| {}));
    match std::panic::catch_unwind(|| panic!("planted")) {
        Ok(()) => "returned",
        Err(_) => "caught",
    }
}
