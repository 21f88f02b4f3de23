package dev.saccade.media;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import org.junit.jupiter.api.Test;

class MemoryPoolTest {
    private final MemoryPool.Quota quota = new MemoryPool.Quota(30);
    private final AtomicLong clock = new AtomicLong();
    private final List<String> closed = new ArrayList<>();
    private final MemoryPool<String, String, RuntimeException> pool = newPool();

    private MemoryPool<String, String, RuntimeException> newPool() {
        return new MemoryPool<>(quota, closed::add, clock::get);
    }

    private void put(String... cameras) {
        for (String camera : cameras) {
            pool.put(camera, camera, 10);
        }
    }

    @Test
    void whenCamerasTakeTurnsTheFirstKeepTheirPlacesAndTheRestShareOne() {
        put("a", "b", "c", "d", "a", "b", "c", "d");
        assertThat(closed).containsExactly("c", "d", "c");
        assertThat(quota.usedBytes()).isEqualTo(30);
    }

    @Test
    void anEntryThatGrowsClosesOthersButNeverItself() {
        put("a", "b", "c");
        assertThat(pool.put("b", "b", 40)).isEqualTo(2);
        assertThat(closed).containsExactly("c", "a");
        assertThat(quota.usedBytes()).isEqualTo(40);
    }

    @Test
    void anOfferIsClosedIfAnotherPoolHasFilledTheQuotaButNotIfItIsAlone() {
        MemoryPool<String, String, RuntimeException> other = newPool();
        other.offer("large", "large", 40);
        pool.offer("a", "a", 10);
        assertThat(closed).containsExactly("a");
        assertThat(other.take("large")).isEqualTo("large");
        pool.offer("a", "a", 10);
        assertThat(closed).containsExactly("a");
        assertThat(quota.usedBytes()).isEqualTo(10);
    }

    @Test
    void aValueThatIsReplacedIsClosed() {
        pool.offer("a", "old", 10);
        pool.offer("a", "new", 20);
        assertThat(closed).containsExactly("old");
        assertThat(quota.usedBytes()).isEqualTo(20);
    }

    @Test
    void onlyWhatHasNotBeenUsedIsIdle() {
        put("a", "b");
        clock.addAndGet(Duration.ofMinutes(1).toNanos());
        put("a");
        pool.closeIdle();
        assertThat(closed).containsExactly("b");
        pool.closeAll();
        assertThat(closed).containsExactly("b", "a");
        assertThat(quota.usedBytes()).isZero();
    }
}
