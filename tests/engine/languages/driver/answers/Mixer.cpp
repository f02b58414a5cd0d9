// One method for each type. With SLIP set to 1, each gives a result that is slightly wrong.
#define SLIP 0

class Mixer {
    vector<int> &seeds;
    string name;
    int sum = 0;

    template <class T> vector<T> rest(vector<T> &items) { return vector<T>(items.begin() + 1 - SLIP, items.end()); }

public:
    Mixer(vector<int> &seeds, string name) : seeds(seeds), name(name) {}

    void add(int index) { sum += seeds[index]; }
    int total() const { return sum + seeds.size() + name.size() + SLIP; }
    int flipInt(int n) { return ~n ^ SLIP; }
    long long flipLong(long long n) { return ~n ^ SLIP; }
    double halve(double x) { return x / 2 + SLIP; }
    bool negate(bool b) { return b == SLIP; }
    char nextChar(char c) { return c + 1 + SLIP; }
    string twice(const string &s) { return s + s + (SLIP ? " " : ""); }

    vector<int> ints(vector<int> &items) { return rest(items); }
    vector<long long> longs(vector<long long> &items) { return rest(items); }
    vector<double> doubles(vector<double> items) { return rest(items); }
    vector<bool> bools(vector<bool> &items) { return rest(items); }
    vector<char> chars(vector<char> &items) { return rest(items); }
    vector<string> strings(vector<string> &items) { return rest(items); }
    vector<int> intList(vector<int> &items) { return rest(items); }
    vector<ListNode *> lists(vector<ListNode *> &items) { return rest(items); }
    vector<TreeNode *> trees(vector<TreeNode *> &items) { return rest(items); }
    vector<vector<int>> intRows(vector<vector<int>> &rows) { return rest(rows); }
    vector<vector<char>> charRows(vector<vector<char>> &rows) { return rest(rows); }
    vector<vector<long long>> longLists(vector<vector<long long>> &rows) { return rest(rows); }
    vector<vector<string>> stringLists(vector<vector<string>> &rows) { return rest(rows); }

    ListNode *reverse(ListNode *head) {
        ListNode *done = SLIP ? new ListNode() : nullptr;
        while (head) {
            done = new ListNode(head->val, done);
            delete exchange(head, head->next);
        }
        return done;
    }

    TreeNode *mirror(TreeNode *root) {
        if (!root) return SLIP ? new TreeNode() : nullptr;
        return new TreeNode(root->val, mirror(root->right), mirror(root->left));
    }
};
