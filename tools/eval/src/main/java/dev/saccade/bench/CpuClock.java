package dev.saccade.bench;

import java.lang.management.ManagementFactory;
import java.lang.management.ThreadMXBean;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.function.DoubleSupplier;

/** Counts the CPU time that a method spends, on its own thread and on any other. */
@FunctionalInterface
interface CpuClock {
    /** Starts a count. The result gives the milliseconds spent since. */
    DoubleSupplier start();

    /**
     * The clock for a network that runs on this many threads. ONNX Runtime's extra threads are native ones, which only
     * the whole process's time includes. That also includes the JIT compiler, so it is not used otherwise.
     */
    static CpuClock forNetworkThreads(int threads) {
        return threads == 1 ? CpuClock::startJavaThreads : CpuClock::startProcess;
    }

    /** The count must be read before the method's threads end. */
    private static DoubleSupplier startJavaThreads() {
        Map<Long, Long> before = nanosByThread();
        return () -> nanosByThread().entrySet().stream()
                        .mapToLong(thread -> Math.max(0, thread.getValue() - before.getOrDefault(thread.getKey(), 0L)))
                        .sum()
                / 1e6;
    }

    private static Map<Long, Long> nanosByThread() {
        ThreadMXBean threads = ManagementFactory.getThreadMXBean();
        Map<Long, Long> nanos = new HashMap<>();
        for (long id : threads.getAllThreadIds()) {
            nanos.put(id, threads.getThreadCpuTime(id));
        }
        return nanos;
    }

    private static DoubleSupplier startProcess() {
        Duration before = processTime();
        return () -> processTime().minus(before).toNanos() / 1e6;
    }

    private static Duration processTime() {
        return ProcessHandle.current().info().totalCpuDuration().orElseThrow();
    }
}
