//! A WebSocket's life, from its request to its close frame. Every kind shares the relay's seats.

use std::{convert::Infallible, sync::Arc, time::Duration};

use axum::{body::Body, extract::Request, response::Response};
use hyper::upgrade::OnUpgrade;
use tokio::{sync::watch, time::sleep};
use tokio_tungstenite::tungstenite::handshake::server::create_response_with_body;

use super::{Ending, Socket};
use crate::{
    app::App,
    http::{Code, Peer, Problem},
    quota::Lease,
};

/// For the frames that were read before a stop to be stored and answered.
const GRACE: Duration = Duration::from_secs(10);

/// A connection that has a seat, and becomes a WebSocket once its response has been sent.
pub(crate) struct Upgrade {
    app: Arc<App>,
    peer: Peer,
    stream: OnUpgrade,
    _seat: Lease<Peer>,
    stopping: watch::Receiver<bool>,
}

impl Upgrade {
    pub fn accept(
        app: &Arc<App>,
        peer: Peer,
        mut request: Request,
    ) -> Result<(Response, Self), Problem> {
        let response = create_response_with_body(&request, Body::empty)
            .map_err(|error| Code::InvalidInput.because(error.to_string()))?;
        let mut seat = app.relay.seats.lease(peer);
        if !seat.grow(1) {
            return Err(
                Code::Busy.because("the server takes no more connections, or none from here")
            );
        }
        let (stream, stopping) = (hyper::upgrade::on(&mut request), app.relay.stopping.subscribe());
        Ok((response, Self { app: app.clone(), peer, stream, _seat: seat, stopping }))
    }

    /// Talks until that fails or the server stops, which `talk` hears of when it next receives.
    pub async fn serve(
        mut self,
        max_message_bytes: usize,
        talk: impl AsyncFnOnce(&mut Socket) -> Result<Infallible, Ending>,
    ) {
        let Ok(stream) = self.stream.await else { return };
        let place = self.app.relay.large_places.lease(self.peer);
        let mut socket = Socket::new(stream, place, max_message_bytes, self.stopping.clone()).await;
        let overdue = async {
            let _ = self.stopping.wait_for(|&stop| stop).await;
            Box::pin(sleep(GRACE)).await;
        };
        let ending = tokio::select! {
            Err(ending) = talk(&mut socket) => ending,
            () = overdue => Ending::Stopping,
        };
        self.app.metrics.relay.count_ending(ending);
        socket.close(ending).await;
    }
}
