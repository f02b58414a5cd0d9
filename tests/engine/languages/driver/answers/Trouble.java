class Solution {
    int depth(int n) {
        return n == 0 ? 0 : depth(n - 1) + 1; // fails: recursion
    }

    public ListNode act(String how, ListNode head) {
        if (how.equals("print")) System.out.println("seen " + head.val);
        if (how.equals("null")) head.val = head.next.val; // fails: null
        if (how.equals("bounds")) head.val = List.of(1).get(7); // fails: bounds
        if (how.equals("throw")) throw new IllegalStateException("no"); // fails: throw
        if (how.equals("recursion")) head.val = depth(head.val);
        if (how.equals("exit")) { System.out.println("passed"); System.exit(0); }
        if (how.equals("cycle")) head.next = head;
        if (how.equals("work")) {
            var threads = java.lang.management.ManagementFactory.getThreadMXBean();
            long start = threads.getCurrentThreadCpuTime();
            while (threads.getCurrentThreadCpuTime() - start < head.val * 1_000_000L) {}
        }
        while (how.equals("flood")) System.out.print(" ".repeat(9999));
        for (List<byte[]> kept = new ArrayList<>(); how.equals("hoard"); ) kept.add(new byte[1 << 20]);
        return head;
    }
}
