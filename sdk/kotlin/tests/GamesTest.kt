import example.Devices
import example.PATIENCE
import example.inRange
import reprise.Check
import reprise.Client
import reprise.Ending
import reprise.Games
import reprise.Level
import reprise.RepriseException
import reprise.Start
import reprise.replayInputs
import java.net.InetAddress
import java.net.InetSocketAddress
import java.net.Socket
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertIs
import kotlin.test.assertNotNull

private val INPUTS = List(100) { (it / 10).toULong() }

private fun <T> Devices.app(
    url: String,
    session: (Games) -> T,
): T =
    Client("$folder/app", ByteArray(32)).use { client ->
        try {
            session(Games(client, url))
        } finally {
            client.shutDown()
        }
    }

fun Devices.aRunPlayedOfflineIsRankedLater() =
    withServer { url ->
        app(url) { games -> assertEquals(10u, games.stockUp(games.game("asteroids"))) }
        val ticket =
            Socket().use { deaf ->
                deaf.bind(InetSocketAddress(InetAddress.getByName("127.0.0.1"), 0))
                app("http://127.0.0.1:${deaf.localPort}") { games ->
                    val run = games.start(games.game("asteroids"))
                    assertEquals(Start.STOCKED, run.start())
                    INPUTS.forEach(run::record)
                    run.submit()
                    assertFailsWith<RepriseException.Unreachable> { games.rename("Alice") }
                    games.waiting().single().ticket
                }
            }
        app(url) { games ->
            val verdict = assertNotNull(games.verdict(PATIENCE))
            assertEquals(Level.OFFLINE, assertIs<Ending.Accepted>(verdict.ending).level)
            games.confirmVerdict(verdict.id)
            val entries = games.board("asteroids", "main").entries
            assertEquals(listOf(ticket to games.player()), entries.map { it.run to it.player })
            assertEquals(listOf(), games.board("asteroids", "main", level = Level.ONLINE).entries)
            assertEquals(INPUTS, replayInputs(games.replay(ticket), games.game("asteroids")))
        }
    }

fun Devices.aFalseChallengeIsDisproved() =
    withServer { url ->
        val (alice, bob) = open() to open()
        Games(alice, url).use { mine ->
            Games(bob, url).use { theirs ->
                val played = mine.practice(mine.game("asteroids"), 7uL).use { it.replay() }
                mine.sendChallenge(bob.address(), played.copy(stats = mapOf("score" to 9L)))
                inRange(alice, bob) {
                    val check = assertIs<Check.Disproved>(theirs.challenge(PATIENCE)?.check)
                    assertContains(check.detail, "score is 0")
                }
            }
        }
    }
