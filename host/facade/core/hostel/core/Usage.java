package hostel.core;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryPoolMXBean;
import java.lang.management.MemoryUsage;

/** The figures for host/jvm/usage.c that only the management beans give. */
final class Usage {
    private Usage() {}

    /** In the order of struct usage_memory. */
    static long[] memory() {
        MemoryUsage heap = ManagementFactory.getMemoryMXBean().getHeapMemoryUsage();
        MemoryUsage metaspace = new MemoryUsage(0, 0, 0, 0);
        for (MemoryPoolMXBean pool : ManagementFactory.getMemoryPoolMXBeans()) {
            if (pool.getName().equals("Metaspace")) {
                metaspace = pool.getUsage();
            }
        }
        var classes = ManagementFactory.getClassLoadingMXBean();
        return new long[] {
            heap.getUsed(),
            heap.getCommitted(),
            heap.getMax(),
            metaspace.getUsed(),
            metaspace.getCommitted(),
            classes.getLoadedClassCount(),
            classes.getUnloadedClassCount()
        };
    }
}
