// One method for each type. With SLIP set to 1, each gives a result that is slightly wrong.
class Mixer {
    static final int SLIP = 0;

    private final int[] seeds;
    private final String name;
    private int sum;

    public Mixer(int[] seeds, String name) {
        this.seeds = seeds;
        this.name = name;
    }

    public void add(int index) { sum += seeds[index]; }
    public int total() { return sum + seeds.length + name.length() + SLIP; }
    public int flipInt(int n) { return ~n ^ SLIP; }
    public long flipLong(long n) { return ~n ^ SLIP; }
    public double halve(double x) { return x / 2 + SLIP; }
    public boolean negate(boolean b) { return b == (SLIP == 1); }
    public char nextChar(char c) { return (char) (c + 1 + SLIP); }
    public String twice(String s) { return s + s + " ".repeat(SLIP); }

    public int[] ints(int[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public long[] longs(long[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public double[] doubles(double[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public boolean[] bools(boolean[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public char[] chars(char[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public String[] strings(String[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public ListNode[] lists(ListNode[] items) { return Arrays.copyOfRange(items, 1 - SLIP, items.length); }
    public int[][] intRows(int[][] rows) { return Arrays.copyOfRange(rows, 1 - SLIP, rows.length); }
    public char[][] charRows(char[][] rows) { return Arrays.copyOfRange(rows, 1 - SLIP, rows.length); }
    public List<TreeNode> trees(List<TreeNode> items) { return items.subList(1 - SLIP, items.size()); }
    public List<List<String>> stringLists(List<List<String>> rows) { return rows.subList(1 - SLIP, rows.size()); }

    public List<Integer> intList(List<Integer> items) {
        return items.stream().skip(1 - SLIP).map(Integer::intValue).collect(Collectors.toList());
    }

    public List<List<Long>> longLists(List<List<Long>> rows) {
        return rows.stream().skip(1 - SLIP).map(row -> row.stream().map(Long::longValue).toList()).toList();
    }

    public ListNode reverse(ListNode head) {
        ListNode done = SLIP == 1 ? new ListNode() : null;
        for (; head != null; head = head.next) done = new ListNode(head.val, done);
        return done;
    }

    public TreeNode mirror(TreeNode root) {
        if (root == null) return SLIP == 1 ? new TreeNode() : null;
        return new TreeNode(root.val, mirror(root.right), mirror(root.left));
    }
}
