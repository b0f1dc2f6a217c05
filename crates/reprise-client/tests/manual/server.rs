// What the examples in docs/offline.md include: a server's URL, and what keeps it running.
{
    let folder = tempfile::tempdir()?;
    let config = reprise_server::Config {
        listen: "127.0.0.1:0".parse()?,
        database: folder.path().join("reprise.db").display().to_string(),
        ..Default::default()
    };
    let runtime = tokio::runtime::Runtime::new()?;
    let server = runtime.block_on(reprise_server::Server::bind(config))?;
    let walker = concat!(env!("CARGO_MANIFEST_DIR"), "/../../vectors/walker.toml");
    runtime.block_on(server.publish(reprise_replay::Package::load(walker)?))?;
    let url = format!("http://{}", server.address());
    runtime.spawn(server.run(std::future::pending()));
    (url, (runtime, folder))
}
