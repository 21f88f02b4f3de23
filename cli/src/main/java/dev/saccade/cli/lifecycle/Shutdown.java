package dev.saccade.cli.lifecycle;

import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;

/** Lets a command wind down in order when the process is told to end. */
public final class Shutdown {
    private static final CountDownLatch REQUESTED = new CountDownLatch(1);
    private static final CountDownLatch FINISHED = new CountDownLatch(1);
    private static volatile boolean windsDown;
    private static volatile boolean exitingNormally;
    private static volatile int status;

    private Shutdown() {}

    public static void onSignals() {
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            REQUESTED.countDown();
            await(FINISHED, Duration.ofSeconds(windsDown ? 45 : 0));
            // The JVM would exit with the signal's code, which hides that frames were lost.
            if (status != 0 && !exitingNormally) {
                Runtime.getRuntime().halt(status);
            }
        }));
    }

    /** From now on the process waits for the command to finish; until now a signal ended it at once. */
    public static void windDownOnSignal() {
        windsDown = true;
    }

    /** Notes that the command has ended, with this exit code. */
    public static void finished(int exitCode) {
        exitingNormally = REQUESTED.getCount() > 0;
        status = exitCode;
        FINISHED.countDown();
    }

    /** Waits up to this long, and says whether the command should stop. */
    static boolean requestedWithin(Duration time) {
        return await(REQUESTED, time);
    }

    /** Waits until a condition holds, and returns false if the command should stop first. */
    public static boolean waitFor(BooleanSupplier condition) {
        while (!condition.getAsBoolean()) {
            if (requestedWithin(Duration.ofMillis(50))) {
                return false;
            }
        }
        return true;
    }

    /** Runs a service until it is told to stop or its check throws, and announces it once it is ready. */
    public static void serve(Runnable check, BooleanSupplier ready, Runnable announce) {
        for (boolean announced = false; !requestedWithin(Duration.ofMillis(50)); ) {
            check.run();
            if (!announced && ready.getAsBoolean()) {
                announced = true;
                announce.run();
            }
        }
    }

    private static boolean await(CountDownLatch latch, Duration time) {
        try {
            return latch.await(time.toMillis(), TimeUnit.MILLISECONDS);
        } catch (InterruptedException e) {
            return true;
        }
    }
}
