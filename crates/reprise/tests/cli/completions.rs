use std::process::Command;

#[test]
fn bash_completes_a_subcommand() {
    let script = r#"source <("$0" completions bash)
        COMP_WORDS=(reprise game ret) COMP_CWORD=2 && _reprise reprise ret game
        echo "${COMPREPLY[@]}""#;
    let bash = Command::new("bash").args(["-c", script, env!("CARGO_BIN_EXE_reprise")]).output();
    assert_eq!(String::from_utf8_lossy(&bash.unwrap().stdout), "retire\n");
}
