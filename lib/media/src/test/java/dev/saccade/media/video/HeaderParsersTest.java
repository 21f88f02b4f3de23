package dev.saccade.media.video;

import static org.assertj.core.api.Assertions.assertThat;

import dev.saccade.media.video.AccessUnit.Kind;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;

/** The readers of H.264 and H.265 headers, on what a random writer wrote and on noise. */
class HeaderParsersTest {
    private static final String SEED = "20270102";

    @Property(seed = SEED)
    void numbersAreReadBackThroughEmulationPrevention(
            @ForAll List<@IntRange(min = -(1 << 28), max = 1 << 28) Integer> numbers) {
        NalBuilder unit = NalBuilder.h264(6, false);
        numbers.forEach(number -> unit.signed(number).bits(24, 0).unsigned(Math.abs(number)));
        BitReader reader = AccessUnit.of(VideoCodec.H264, NalBuilder.stream(unit))
                .units()
                .get(0)
                .payload();
        for (int number : numbers) {
            assertThat(new int[] {reader.signed(), reader.bits(24), reader.unsigned()})
                    .containsExactly(number, 0, Math.abs(number));
        }
    }

    @Property(seed = SEED)
    void h264HeadersAreReadAsWritten(@ForAll long seed, @ForAll boolean reset) {
        Random random = new Random(seed);
        RandomH264Headers written = new RandomH264Headers(random);
        int frameNum = random.nextInt(1 << written.sps.frameNumBits());
        AccessUnit frame = written.frame(frameNum, true, reset);
        assertThat(frame.units()).map(AccessUnit.Unit::kind).containsExactly(Kind.SPS, Kind.PPS, Kind.SLICE);
        assertThat(frame.units().subList(0, 2))
                .map(AccessUnit.Unit::parameterSetId)
                .containsExactly(written.spsId, written.ppsId);
        assertThat(H264Sps.read(frame.units().get(0).payload())).isEqualTo(written.sps);
        assertThat(H264Pps.read(frame.units().get(1).payload())).contains(written.pps);
        assertThat(frame.declaresFields()).isNotEqualTo(written.sps.framesOnly());
        assertThat(H264SliceHeader.read(frame, Map.of(written.spsId, written.sps), Map.of(written.ppsId, written.pps)))
                .contains(new H264SliceHeader(written.sps, frameNum, reset));
    }

    @Property(seed = SEED, tries = 200)
    void lostReferenceFramesAreCountedAcrossResetsAndWrapAround(@ForAll long seed) {
        Random random = new Random(seed);
        RandomH264Headers stream = new RandomH264Headers(random);
        int modulus = 1 << stream.sps.frameNumBits();
        int next = modulus - random.nextInt(1, 16);
        FrameNumChecker checker = new FrameNumChecker();
        for (int i = 0; i < 30; i++) {
            int lost = i > 0 && random.nextInt(4) == 0 ? random.nextInt(1, 15) : 0;
            boolean reference = random.nextBoolean();
            boolean reset = reference && random.nextInt(8) == 0;
            int frameNum = (next + lost) % modulus;
            assertThat(checker.advance(stream.frame(frameNum, reference, reset)))
                    .isEqualTo(lost);
            next = reset ? 1 : frameNum + (reference ? 1 : 0);
        }
    }

    @Property(seed = SEED)
    void h265ParameterSetsGiveTheirIdsAndLayers(
            @ForAll long seed,
            @ForAll @IntRange(max = 6) int subLayers,
            @ForAll @IntRange(max = 62) int layer,
            @ForAll @IntRange(max = 15) int id) {
        Random random = new Random(seed);
        NalBuilder sps =
                NalBuilder.h265(33, layer).bits(4, id).bits(3, subLayers).bits(97, random.nextInt(256));
        int subLayerBits = subLayers > 0 ? 2 * (8 - subLayers) : 0;
        for (int i = 0; i < subLayers; i++) {
            subLayerBits += (sps.flag(random.nextBoolean()) ? 88 : 0) + (sps.flag(random.nextBoolean()) ? 8 : 0);
        }
        AccessUnit frame = AccessUnit.of(
                VideoCodec.H265,
                NalBuilder.stream(
                        NalBuilder.h265(32, layer).bits(4, id),
                        sps.bits(subLayerBits, 0).unsigned(id),
                        NalBuilder.h265(34, layer).unsigned(id)));
        assertThat(frame.units())
                .map(AccessUnit.Unit::parameterSetId)
                .hasSize(3)
                .containsOnly((layer << 8) | id);
        assertThat(frame.hasParameterSets()).isTrue();
        assertThat(frame.declaresTemporalLayers()).isEqualTo(subLayers > 0);
    }

    @Property(seed = SEED)
    void aRecoveryPointIsFoundAfterOtherMessages(
            @ForAll long seed, @ForAll boolean present, @ForAll @IntRange(max = 30_000) int frames) {
        Random random = new Random(seed);
        NalBuilder sei = NalBuilder.h265(39, 0);
        for (int message = random.nextInt(3); message > 0; message--) {
            int size = random.nextInt(600);
            sei.bits(8, 5);
            for (int left = size; left >= 0; left -= 255) {
                sei.bits(8, Math.min(255, left));
            }
            random.ints(size, 0, 8).forEach(value -> sei.bits(8, value));
        }
        if (present) {
            sei.bits(8, 6).bits(8, 1).signed(frames).bits(2, 0);
        }
        AccessUnit frame = AccessUnit.of(VideoCodec.H265, NalBuilder.stream(sei, NalBuilder.h265(1, 0)));
        assertThat(frame.recoveryFrames().orElse(-1)).isEqualTo(present ? frames : -1);
    }

    @Property(seed = SEED, tries = 3000)
    void damagedHeadersGiveAnswersInRangeAndNoException(@ForAll long seed, @ForAll VideoCodec codec) {
        Random random = new Random(seed);
        AccessUnit valid = new RandomH264Headers(random).frame(0, true, false);
        byte[] whole = valid.units().get(0).data();
        byte[] data = Arrays.copyOf(whole, random.nextInt(whole.length + 8));
        for (int i = random.nextInt(12); i > 0 && data.length > 0; i--) {
            data[random.nextInt(data.length)] = (byte) (random.nextBoolean() ? random.nextInt(2) : random.nextInt());
        }
        for (int at = 4; codec == VideoCodec.H265 && at < data.length; at++) {
            if (data[at - 1] == 1 && data[at - 2] == 0) {
                data[at] = (byte) (2 * List.of(1, 19, 32, 33, 34, 39).get(random.nextInt(6)));
            }
        }
        AccessUnit frame = AccessUnit.of(codec, data);
        for (AccessUnit.Unit unit : frame.units()) {
            assertThat(unit.end()).isBetween(unit.start() + 1, data.length);
            assertThat(unit.parameterSetId()).isBetween(0, (1 << 14) - 1);
        }
        assertThat(frame.recoveryFrames().orElse(0)).isNotNegative();
        assertThat(frame.lastSlice().isPresent()).isEqualTo(frame.hasPicture());
        assertThat(frame.declaresFields() && frame.declaresTemporalLayers()).isFalse();
        if (codec == VideoCodec.H264 && frame.hasPicture()) {
            FrameNumChecker checker = new FrameNumChecker();
            checker.advance(valid);
            assertThat(checker.advance(frame)).isBetween(0, (1 << 16) - 1);
        }
    }
}
