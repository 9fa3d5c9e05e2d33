//! Build systems, and the tools that cache and distribute their work.

use std::net::{Ipv4Addr, TcpListener, TcpStream};
use std::process::Child;
use std::time::Duration;
use std::{fs, thread};

use crate::shell::{LANEWRIGHT, Shell};

#[test]
fn an_autoconf_project_builds_and_passes_its_test() {
    let shell = Shell::in_copy_of("files");
    shell.run("autoreconf --install 2>&1; mkdir build");
    let configured = shell.run("cd build; ../configure CC=lanewright-cc");
    for answer in ["of lanewright-cc... gcc3", "for printf... yes", "for absent... no", "long... 8"]
    {
        assert!(configured.contains(answer), "{answer}\n{configured}");
    }
    shell.prints("make -C build -j2 check", "PASS: hello");
    shell.prints("sleep 1; touch sum.h; make -C build", "-o sum.o");
}

#[test]
fn a_cmake_project_builds_and_passes_its_tests() {
    let shell = Shell::in_copy_of("files");
    let line =
        "CC=lanewright-cc CXX='lanewright c++' cmake -B build -DCMAKE_BUILD_TYPE=RelWithDebInfo";
    shell.prints(line, "Detecting CXX compiler ABI info - done");
    shell.prints("grep IMPLICIT_LINK_LIB build/CMakeFiles/*/CMakeCXXCompiler.cmake", "stdc++");
    shell.prints("cmake --build build; cd build; ctest", "0 tests failed out of 2");
}

#[test]
fn ccache_gives_back_the_same_object() {
    let shell = Shell::in_copy_of("files");
    let compile = "lanewright-cc -O2 -g -MD -c sum.c -o";
    let ccache = "CCACHE_DIR=$PWD/cache CCACHE_COMPILERCHECK='%compiler% --version' ccache";
    shell.run(&format!("{compile} plain.o"));
    for _ in 0..2 {
        shell.run(&format!(
            "rm -f sum.[od]; {ccache} {compile} sum.o; cmp sum.o plain.o; test -s sum.d"
        ));
    }
    let hits = "awk '/_cache_hit/ { hits += $2 } END { print hits }'";
    assert_eq!(shell.run(&format!("{ccache} --print-stats | {hits}")), "1\n");
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        // distccd stops its workers on SIGTERM, which `Child::kill` cannot send.
        let _ = std::process::Command::new("sh")
            .args(["-c", &format!("kill {}", self.0.id())])
            .status();
        let _ = self.0.wait();
    }
}

#[test]
fn distcc_compiles_on_a_server() {
    let shell = Shell::in_copy_of("files");
    // Started by root, the server runs as another user, who may not reach the checkout.
    shell.run(
        "chmod 755 .. .; mkdir -m 777 server; echo $PWD/server/lanewright-cc > server/allowed",
    );
    shell.run(&format!("cp '{LANEWRIGHT}' server/lanewright-cc"));
    let port = TcpListener::bind((Ipv4Addr::LOCALHOST, 0)).unwrap().local_addr().unwrap().port();
    let start = format!(
        "export TMPDIR=$PWD/server DISTCC_CMDLIST=$PWD/server/allowed; exec distccd --daemon --no-detach \
         --jobs 1 --listen 127.0.0.1 --allow 127.0.0.1/32 --port {port} --log-stderr --log-level info \
         2> server/log"
    );
    let server = Server(shell.command(&start).spawn().unwrap());
    let log = || fs::read_to_string(shell.path("server/log")).unwrap_or_default();
    let is_up = (0..600).any(|_| {
        thread::sleep(Duration::from_millis(50));
        log().contains("listening on") && TcpStream::connect((Ipv4Addr::LOCALHOST, port)).is_ok()
    });
    assert!(is_up, "{}", log());

    let distcc = format!("DISTCC_DIR=$PWD DISTCC_HOSTS=127.0.0.1:{port} DISTCC_FALLBACK=0 distcc");
    shell.run(&format!("{distcc} lanewright-cc -O2 -c sum.c -o sum.o"));
    drop(server);
    assert!(log().contains("compile from sum.c"), "{}", log());
    assert_eq!(shell.run("lanewright-cc main.c sum.o; ./a.out"), "sum 4950\n");
    shell.run("lanewright-cc -O2 -c sum.c -o local.o; cmp sum.o local.o");
}
