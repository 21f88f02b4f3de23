package dev.saccade.processor;

import java.util.Map;
import org.apache.kafka.streams.state.RocksDBConfigSetter;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.LRUCache;
import org.rocksdb.Options;
import org.rocksdb.WriteBufferManager;

/**
 * Gives all of the process's RocksDB stores one allowance of memory. Kafka Streams' defaults take 100 MB for each
 * partition, which a few large values that are rewritten all the time do not need.
 */
public final class SharedRocksDbMemory implements RocksDBConfigSetter {
    private static final long TOTAL_BYTES = 48 << 20;
    private static final long WRITE_BUFFER_BYTES = 4 << 20;

    /** Made on first use, when the native library has been loaded, and kept for the life of the process. */
    private static final class Shared {
        static final Cache CACHE = new LRUCache(TOTAL_BYTES);
        /** Write buffers are counted as part of the cache. */
        static final WriteBufferManager WRITE_BUFFERS = new WriteBufferManager(TOTAL_BYTES * 2 / 3, CACHE);
    }

    @Override
    public void setConfig(String store, Options options, Map<String, Object> settings) {
        BlockBasedTableConfig table = (BlockBasedTableConfig) options.tableFormatConfig();
        options.setTableFormatConfig(table.setBlockCache(Shared.CACHE));
        options.setWriteBufferManager(Shared.WRITE_BUFFERS);
        options.setWriteBufferSize(WRITE_BUFFER_BYTES)
                .setMaxWriteBufferNumber(2)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setMaxManifestFileSize(WRITE_BUFFER_BYTES)
                .setMaxLogFileSize(WRITE_BUFFER_BYTES)
                .setKeepLogFileNum(2);
    }

    @Override
    public void close(String store, Options options) {}
}
