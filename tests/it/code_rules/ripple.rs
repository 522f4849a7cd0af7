use super::check;

#[test]
fn uses_of_a_removed_definition_in_untouched_files() {
    check(
        "stale-reference",
        r#"
== shop/prices.py
-def net_price(x):
+def price(x):
     return x
== tests/test_prices.py
 # net_price is old
?from shop.prices import net_price
== web/cart.js
-export function addItem() {}
 export const cart = [];
== web/app.js
?import { addItem } from "./cart";
== src/tax.rs
-pub fn tax_band() {}
 pub fn rate() {}
== src/lib.rs
?fn f() { tax::tax_band() }
== pay/card.go
 package pay
-func chargeCard() {}
== pay/run.go
 package pay
?func run() { chargeCard() }
== java/Keys.java
 class Keys {
-  static int KEY_COLOUR;
 }
== java/App.java
?class App { int key = Keys.KEY_COLOUR; }
== app/user.rb
 class User
-  def full_name; end
 end
== app/show.html.erb
?<%= user.full_name %>
== c/log.c
-void open_ledger(void) {}
 int level;
== c/main.c
?int main(void) { open_ledger(); }
== lib.sh
-clean_up() { :; }
 ready=1
== run.sh
 . ./lib.sh
?clean_up
== setup.py
 pass
== shop/cli.py
-def run_shop(): pass
 pass
== docs/use.md
?Call `run_shop()` to start.
"#,
    );
}

#[test]
fn moves_namesakes_and_history_are_not_stale() {
    check(
        "stale-reference",
        r"
== a.py
-def net_price(): pass
-def read_config(): pass
-def old_helper(): pass
+from b import net_price
== b.py
+def net_price(): return 1
== c.py
 from a import net_price
 from library import read_config
 # old_helper did this
 read_config()
== CHANGELOG.md
 Added `old_helper`.
",
    );
}

#[test]
fn callers_left_behind_by_a_signature() {
    let found = check(
        "changed-signature",
        r#"
== prices.py
-def net_price(amount, rounding=None):
+def net_price(amount, mode=None):
     return amount
 class Basket:
-    def __init__(self):
+    def __init__(self, owner):
         pass
== use.py
 from prices import net_price, Basket
 net_price(1)
 net_price(*pair)
?net_price(1, rounding=2)
?Basket()
== cart.ts
-export function addItem(a: number) {}
+export function addItem(a: number, b: number) {}
-export function dropItem(a: number) {}
+export function dropItem(a: number, b?: number) {}
== app.ts
 import { addItem, dropItem } from "./cart";
?addItem(1);
 dropItem(1);
== src/till.rs
 impl Till {
-    pub fn new() -> Self { Self }
+    pub fn new(float: u32) -> Self { Self }
 }
== src/lib.rs
 fn a() { Vec::new(); }
?fn b() { Till::new(); }
== pay/card.go
 package pay
-func charge(a, b int) {}
+func charge(a int) {}
== pay/run.go
 package pay
?func run() { charge(1, 2) }
== Order.java
 class Order {
-  void addLine(int a) {}
+  void addLine(int a, int b) {}
 }
== App.java
?class App { void f(Order o) { o.addLine(1); } }
== mailer.rb
 class Mailer
-  def send_receipt(to)
+  def send_receipt(to, order:)
   end
 end
== job.rb
?mailer.send_receipt(user)
== log.c
-void log_sale(int a) {}
+void log_sale(int a, int b) {}
== main.c
?int main(void) { log_sale(1); }
"#,
    );
    let python = found.iter().find(|it| it["path"] == "use.py").unwrap();
    assert_eq!(
        python["message"],
        "This call passes `rounding`, which no longer fits `net_price` at prices.py:1."
    );
}

#[test]
fn markup_templates_and_docs_use_names_too() {
    check(
        "stale-reference",
        r#"
== Cart.svelte
 <script>
-  import Badge from "./Badge.svelte";
-  const item = 1;
   let items = [];
 </script>
?<Badge />
 {#each items as item}{item}{/each}
== Till.vue
 <template>
?  <button class="total" @click="pay">total</button>
 </template>
 <script setup>
-function pay() {}
-const total = 1;
+function charge() {}
 </script>
== shop/order.go
 package shop
 type Order struct {
-	PlacedAt int
 	ID int
 }
== views/order.html
?<p>{{ .order.PlacedAt }}</p>
== shop/options.py
 class Options:
-    retry_limit: int = 3
     name: str = ""
== docs/options.md
 `retry_limit` was removed.
?Set `retry_limit` to try again.
"#,
    );
}

#[test]
fn a_standard_command_outlives_a_namesake_in_the_script() {
    check(
        "undefined-name",
        r"
== run.sh
 #!/bin/sh
-env=live
-clean_up() { :; }
 env LANG=C sort
?clean_up
",
    );
}

#[test]
fn a_bound_on_an_associated_type_is_no_use_of_a_name() {
    check(
        "undefined-name",
        r"
== src/a.rs
+fn all(_: impl IntoIterator<Item: Clone>) {}
!fn one(_: Vec<Basket>) {}
",
    );
}
