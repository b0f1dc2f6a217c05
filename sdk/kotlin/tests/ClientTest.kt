import example.Devices
import example.PATIENCE
import example.inRange
import reprise.Client
import reprise.Failure
import reprise.Notice
import reprise.Options
import reprise.Outcome
import reprise.RepriseException
import reprise.SendOptions
import reprise.Stage
import reprise.Status
import reprise.Telemetry
import reprise.TelemetrySchema
import reprise.Transport
import java.io.ByteArrayOutputStream
import java.io.IOException
import java.io.PrintStream
import java.util.concurrent.CountDownLatch
import java.util.concurrent.TimeUnit
import kotlin.test.assertContains
import kotlin.test.assertEquals
import kotlin.test.assertFailsWith
import kotlin.test.assertIs
import kotlin.test.assertNull
import kotlin.test.assertTrue

private val HELLO = "hello".encodeToByteArray()

fun Devices.withServer(test: (url: String) -> Unit) {
    val serve = listOf(System.getenv("REPRISE_BIN"), "serve", "--listen", "127.0.0.1:0")
    val server = ProcessBuilder(serve).directory(folder).apply { environment().clear() }.start()
    try {
        test(server.inputReader().readLine().substringAfterLast(' '))
    } finally {
        server.destroyForcibly().waitFor()
    }
}

private fun Devices.aTextAndAFileGoAllThreeWays() {
    val (console, printed) = System.out to ByteArrayOutputStream()
    System.setOut(PrintStream(printed))
    try {
        withServer { url -> example.main(arrayOf(url)) }
    } finally {
        System.setOut(console)
    }
    val counts =
        printed
            .toString()
            .lines()
            .groupingBy { it }
            .eachCount()
    assertEquals(3, counts["Bob read hello"])
    assertEquals(3, counts["Bob saved a picture of 51200 bytes"])
    assertEquals(3, counts["Alice knows that both arrived"])
}

private fun Devices.aMessageIsFollowedAndCancelled() {
    val alice = open()
    val sent = alice.send(open().address(), HELLO, SendOptions(key = "once"))
    assertEquals(Stage.UNSEALED, assertIs<Status.Waiting>(alice.status(sent)).pending.stage)
    assertTrue(alice.cancel(sent))

    val ready = alice.events(PATIENCE)
    val cancelled = Outcome.Failed(Failure.CANCELLED, mayHaveArrived = false)
    assertEquals(listOf("once" to cancelled), ready.settled.map { it.key to it.outcome })
    alice.confirmEvents(ready)
    assertNull(alice.status(sent))
}

private fun Devices.aGroupTellsWhoGotAMessage() {
    val (alice, bob) = open() to open()
    val group = alice.createGroup(listOf(bob.address()))
    alice.send(group, HELLO)
    inRange(alice, bob) {
        assertEquals(group, bob.receive(PATIENCE)?.group)
        assertIs<Outcome.Delivered>(alice.settled(PATIENCE)?.members?.get(bob.address()))
    }
    assertEquals(alice.address(), bob.groups().single().steward)
}

private fun Devices.aTransportThatThrowsLosesItsLink() {
    val (alice, bob) = open() to open().address()
    val failed = CountDownLatch(1)
    val broken =
        object : Transport {
            override fun send(packet: ByteArray) {
                failed.countDown()
                throw IOException("the radio is off")
            }
        }
    val link = alice.attach(bob, broken, 20u)
    alice.send(bob, HELLO)
    assertTrue(failed.await(PATIENCE.seconds, TimeUnit.SECONDS))
    assertContains(generateSequence { alice.notice(PATIENCE) }, Notice.Reachable(bob, false))
    assertFailsWith<RepriseException.Closed> { link.deliver(listOf(HELLO)) }
}

private fun Devices.errorsAreExceptionsAndClosingFreesTheStore() {
    val store = "$folder/alice"
    Client(store, ByteArray(32)).use { alice ->
        val mistyped = assertFailsWith<RepriseException.InvalidInput> { alice.send("rp1", HELLO) }
        assertContains(mistyped.message.orEmpty(), "checksum")
        assertFailsWith<RepriseException.InUse> { Client(store, ByteArray(32)) }
    }
    assertFailsWith<RepriseException.WrongKey> { Client(store, ByteArray(32) { 1 }) }
}

private fun Devices.telemetryTakesTheAppsEventsAndTheClients() =
    withServer { url ->
        val add = ProcessBuilder(System.getenv("REPRISE_BIN"), "telemetry", "add", "demo")
        val adding = add.directory(folder).apply { environment().clear() }.start()
        val schema = TelemetrySchema(counted = mapOf("saves_failed" to listOf("disk_full")))
        Telemetry("$folder/telemetry", url, adding.inputReader().readLine(), schema).use {
            it.turnOn()
            it.emit("saves_failed", "disk_full")
            val alice = open(Options(telemetry = it))
            alice.cancel(alice.send(open().address(), HELLO))
            alice.shutDown()
            it.flush()
            assertEquals(2uL, it.stats().sent)
        }
    }

fun main() {
    val tests =
        listOf(
            Devices::aTextAndAFileGoAllThreeWays,
            Devices::aMessageIsFollowedAndCancelled,
            Devices::aGroupTellsWhoGotAMessage,
            Devices::aTransportThatThrowsLosesItsLink,
            Devices::errorsAreExceptionsAndClosingFreesTheStore,
            Devices::telemetryTakesTheAppsEventsAndTheClients,
            Devices::aRunPlayedOfflineIsRankedLater,
            Devices::aFalseChallengeIsDisproved,
        )
    for (test in tests) {
        println(test.name)
        Devices().use(test)
    }
    println("kotlin: ${tests.size} passed, 0 failed")
}
