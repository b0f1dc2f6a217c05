// Alice sends Bob a text and a file: by a relay, over the app's own link, and by a carrier.
// Its argument is the URL of a running `reprise serve`.
package example

import reprise.Client
import reprise.Link
import reprise.Options
import reprise.Outcome
import reprise.RepriseException
import reprise.Stage
import reprise.Transport
import java.io.File
import java.security.SecureRandom
import java.time.Duration
import java.util.concurrent.CompletableFuture
import kotlin.io.path.createTempDirectory

val PATIENCE: Duration = Duration.ofSeconds(60)
private val PICTURE = ByteArray(51_200) { it.toByte() }

/** A common one over Bluetooth Low Energy. */
private const val MTU = 244u

/** Stands in for Bluetooth: what one end sends is delivered to the other end's link. */
private class Radio : Transport {
    val otherEnd = CompletableFuture<Link>()

    override fun send(packet: ByteArray) {
        try {
            otherEnd.get().deliver(listOf(packet))
        } catch (_: RepriseException.Closed) {
            // Out of range, where packets are lost.
        }
    }
}

fun inRange(
    one: Client,
    other: Client,
    meanwhile: () -> Unit,
) {
    val (there, back) = Radio() to Radio()
    val atOne = one.attach(other.address(), there, MTU)
    val atOther = other.attach(one.address(), back, MTU)
    there.otherEnd.complete(atOther)
    back.otherEnd.complete(atOne)
    try {
        meanwhile()
    } finally {
        atOne.detach()
        atOther.detach()
    }
}

/** Clients in a temporary folder. A real app keeps its folder, and its key in the keystore. */
class Devices : AutoCloseable {
    val folder: File = createTempDirectory().toFile()
    private val clients = mutableListOf<Client>()

    fun open(options: Options = Options()): Client {
        val key = ByteArray(32).also(SecureRandom()::nextBytes)
        return Client("$folder/${clients.size}", key, options).also(clients::add)
    }

    override fun close() {
        clients.forEach(Client::close)
        folder.deleteRecursively()
    }
}

private class Story(
    private val devices: Devices,
) {
    private val alice = devices.open()
    private val bob = devices.open()

    fun byRelay(url: String) {
        alice.useRelay(url)
        bob.useRelay(url)
        write()
        read()
        hearBack()
    }

    fun byOwnLink() {
        write()
        inRange(alice, bob) {
            read()
            hearBack()
        }
    }

    fun byCarrier() {
        val carol = devices.open(Options(carry = true))
        write()
        inRange(carol, alice) { untilHeld(alice) }
        inRange(carol, bob) {
            read()
            // Once Carol holds this, she holds the acknowledgements that went before it.
            bob.send(alice.address(), "thanks".encodeToByteArray())
            untilHeld(bob)
        }
        inRange(carol, alice) { hearBack() }
    }

    private fun untilHeld(sender: Client) {
        while (sender.outbox().any { it.stage != Stage.IN_CUSTODY }) {
            checkNotNull(sender.notice(PATIENCE))
        }
    }

    private fun write() {
        val picture = devices.folder.resolve("picture").apply { writeBytes(PICTURE) }
        alice.send(bob.address(), "hello".encodeToByteArray())
        alice.sendFile(bob.address(), picture.path, note = "picture".encodeToByteArray())
    }

    private fun read() {
        repeat(2) {
            val message = checkNotNull(bob.receive(PATIENCE))
            check(message.sender == alice.address())
            val text = message.payload.decodeToString()
            if (message.fileSize == null) {
                println("Bob read $text")
            } else {
                val copy = devices.folder.resolve("copy")
                bob.saveFile(message.id, copy.path)
                check(copy.readBytes().contentEquals(PICTURE))
                println("Bob saved a $text of ${message.fileSize} bytes")
            }
            bob.confirm(message.id)
        }
    }

    private fun hearBack() {
        repeat(2) {
            val event = checkNotNull(alice.settled(PATIENCE))
            check(event.outcome is Outcome.Delivered)
            alice.confirmSettled(event.id)
        }
        println("Alice knows that both arrived")
    }
}

fun main(args: Array<String>) {
    val url = requireNotNull(args.singleOrNull()) { "give the URL of a running `reprise serve`" }
    Devices().use { devices ->
        println("By a relay")
        Story(devices).byRelay(url)
        println("Over the app's own link")
        val story = Story(devices).apply { byOwnLink() }
        println("By a carrier")
        story.byCarrier()
    }
}
