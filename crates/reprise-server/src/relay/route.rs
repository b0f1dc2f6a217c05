use std::sync::Arc;

use axum::{body::Body, extract::Request, response::Response};
use hyper::upgrade::OnUpgrade;
use tokio::sync::watch;
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{ending::Ending, login::Login, session::Session, socket::Socket};
use crate::{
    app::{App, AppState},
    http::{Code, Peer, Problem},
};

pub(crate) async fn connect(
    app: AppState,
    peer: Peer,
    mut request: Request,
) -> Result<Response, Problem> {
    if !app.config.relay.enabled {
        return Err(Code::NotFound.because("this server's relay is turned off"));
    }
    let response = create_response_with_body(&request, Body::empty)
        .map_err(|error| Code::InvalidInput.because(error.to_string()))?;
    let login = Login::new(&app.config.relay, request.headers())?;
    let mut seat = app.relay.seats.lease(peer);
    if !seat.grow(1) {
        return Err(Code::Busy.because("the relay takes no more connections, or none from here"));
    }

    let (upgrade, stopping) = (hyper::upgrade::on(&mut request), app.relay.stopping.subscribe());
    tokio::spawn(async move {
        serve(app.0, peer, upgrade, login, stopping).await;
        drop(seat);
    });
    Ok(response)
}

async fn serve(
    app: Arc<App>,
    peer: Peer,
    upgrade: OnUpgrade,
    login: Login,
    mut stopping: watch::Receiver<bool>,
) {
    let Ok(stream) = upgrade.await else { return };
    let mut socket = Socket::new(stream, app.relay.large_places.lease(peer)).await;
    let talk = async {
        let device = login.ask(&mut socket, app.config.relay.login_timeout).await?;
        app.metrics.relay.logins.inc();
        Session::new(&app, &mut socket, device, peer).run().await
    };
    let ending = tokio::select! {
        Err(ending) = talk => ending,
        _ = stopping.wait_for(|&stop| stop) => Ending::Stopping,
    };
    app.metrics.relay.count_ending(ending);
    socket.close(ending).await;
}
