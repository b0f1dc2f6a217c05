use axum::{
    extract::{Request, State},
    response::Response,
};
use reprise_node::hop::MAX_PACKET_BYTES;

use super::{Socket, Upgrade, login::Login, session::Session};
use crate::{
    app::AppState,
    http::{Code, Peer, Problem},
};

/// The largest packet, and the frame around it.
const MAX_MESSAGE_BYTES: usize = MAX_PACKET_BYTES + (1 << 10);

pub(crate) async fn connect(
    State(app): AppState,
    peer: Peer,
    request: Request,
) -> Result<Response, Problem> {
    if !app.config.relay.enabled {
        return Err(Code::NotFound.because("this server's relay is turned off"));
    }
    let login = Login::new(&app.config.relay, request.headers())?;
    let (response, upgrade) = Upgrade::accept(&app, peer, request)?;
    tokio::spawn(upgrade.serve(MAX_MESSAGE_BYTES, async move |socket: &mut Socket| {
        let device = login.ask(socket, app.config.relay.login_timeout).await?;
        app.metrics.relay.logins.inc();
        Session::new(&app, socket, device, peer).run().await
    }));
    Ok(response)
}
