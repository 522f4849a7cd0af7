use super::check;

#[test]
fn debuggers_are_found_in_code_and_not_in_comments_or_strings() {
    let found = check(
        "debugger",
        r#"
== a.ts
!debugger;
+// debugger;
+const word = "debugger";
== a.vue
+<template><p>debugger</p></template>
+<script lang="ts">
!debugger
+</script>
== a.py
!import pdb; pdb.set_trace()
!breakpoint()
+text = "breakpoint()"
== tool
+#!/usr/bin/env ruby
!binding.pry
!byebug if late
== a.rs
+fn f() {
!    dbg!(1);
+}
== a.go
+package a
!func f() { runtime.Breakpoint() }
== a.c
!void f(void) { __builtin_debugtrap(); }
== A.java
!class A { void f() { Thread.dumpStack(); } }
== indented.js
-debugger; // kept
+if (late) {
+  debugger; // kept
+}
"#,
    );
    assert!(found.iter().all(|it| it["blocking"] == false));
}

#[test]
fn probes_are_told_from_messages() {
    check(
        "debug-print",
        r#"
== shop/cart.js
 function total(items) {
!  console.log(items);
   try { pay(); } catch (problem) {
+    console.log(problem);
   }
 }
== shop/cart.py
 def total(items):
!    print("items", items)
     return 1
 def show_total(amount):
+    print(amount)
     return 2
== scripts/sum.py
 print("Adding up the orders.")
+print(total)
== src/main.rs
 fn main() {
     println!("Welcome to the shop.");
+    println!("You owe {owed} in all.");
!    println!("{:?}", cart);
 }
== shop/cart.go
 package shop
 func total(n int) {
!	fmt.Println("here 2")
 }
== src/main/java/shop/Cart.java
 class Cart { void add(int count) {
!    System.out.println("count " + count);
 } }
== shop/cart.rb
 def total
!  p items
 end
== shop/cart.c
 void total(int n) {
!	printf("%d\n", n);
 }
== pay.sh
 pay() {
!  echo "$card $amount $left"
+  echo "$card $amount $left" > receipt
   charge
+  echo "$result"
 }
"#,
    );
}

#[test]
fn a_log_line_needs_something_to_say() {
    check(
        "debug-log",
        r#"
== a.rs
 fn f() {
!    info!("here!!!");
+    debug!("the cache is cold, so the first request is slow");
 }
== a.py
 def f(total):
!    logger.debug(f"total: {total}")
     return total
"#,
    );
}

#[test]
fn focused_tests() {
    check(
        "focused-test",
        r#"
== a.test.js
!it.only("pays", () => {});
!fdescribe("cart", () => {});
+model.fit("data"); settings.only("x");
== a_spec.rb
!it "pays", :focus do
+end
== a_test.go
+package a
!var _ = FIt("pays", func() {})
"#,
    );
}

#[test]
fn only_a_test_that_ran_before_is_newly_skipped() {
    check(
        "skipped-test",
        r#"
== a.test.js
-it("pays", () => {
!it.skip("pays", () => {
   pay();
 });
+it.skip("is planned", () => {
+  plan();
+});
== b.test.js
-it("adds", () => { add(); });
!it.skip("adds", () => { add(); });
== test_a.py
!@pytest.mark.skip(reason="slow")
 def test_a():
     pay()
+@pytest.mark.skipif(WINDOWS, reason="paths")
 def test_b():
     pay()
== src/a.rs
 #[test]
!#[ignore]
 fn pays() {}
== a_test.go
 package a
 func TestA(t *testing.T) {
!	t.Skip("slow")
 }
 func TestB(t *testing.T) {
+	if testing.Short() { t.Skip("long") }
 }
== ATest.java
 class ATest {
!  @Disabled
   @Test void pays() {}
 }
== a_spec.rb
 it "pays" do
!  skip
   pay
 end
"#,
    );
}

#[test]
fn code_switched_off_for_a_trial() {
    check(
        "trial-code",
        r"
== a.js
 function f(user) {
-  authorise(user);
!  // authorise(user);
   work();
-  audit(user);
+  // The gateway audits now.
+  // audit(user);
   rest();
-  console.log(user);
+  // console.log(user);
!  if (false && user.late) { charge(); }
+  while (true) { poll(); }
 }
== A.java
 class A { void f() {
!  id = 1; //lookUp(name);
+  size = 8; // bytes (at most)
 } }
== a.c
!#if 0
 int late;
+#endif
== a.py
!limit = 1  # for testing
",
    );
}

#[test]
fn probes_are_found_in_browsers_templates_and_files_that_print() {
    check(
        "debug-print",
        r#"
== ui/Cart.svelte
+<script>
!  console.log("Opening the cart for", user);
+  console.log("Could not reach the shop", status);
+</script>
== docs/src/Menu.svelte
+<script>
!  console.log("the menu should not be closing");
+</script>
== ui/List.svelte
!{@debug items}
== ui/watch.ts
 start();
!watchEffect(() => console.log(items));
== ui/page.html
 <script>
!  console.log(rows);
   load().catch((problem) => {
+    console.log(problem);
   });
 </script>
== src/main.rs
 fn main() {
     println!("Welcome to the shop.");
+    println!("Saving to {:?}", path);
!    eprintln!("Parsed input: {:?}", cart);
 }
== shop/till.go
 package shop
 func total(n int) {
+	fmt.Fprintln(os.Stderr, "closing")
!	fmt.Fprintf(os.Stderr, "%#v\n", n)
 }
== shop/till.py
 def greet(name):
     print("Welcome to the shop.")
     print("We close at six.")
+    print(name)
 def total(items):
!    print(f"{items}")
     return 1
== shop/tax.py
 def rate(band):
!    print("Using Rate", band)
     return 1
"#,
    );
}

#[test]
fn a_loud_log_of_a_value_is_a_probe() {
    check(
        "debug-log",
        r#"
== a.go
 package a
 func f() {
!	log.Printf("got %#v", cart)
+	log.Printf("listening on %s", address)
+	log.Println(err)
 }
== a.py
 def f(order):
!    logger.info(order)
+    logger.info(f"Port: {port}")
+    logger.info(message)
     return order
"#,
    );
}

#[test]
fn a_word_in_a_sentence_is_no_use_of_an_import() {
    check(
        "unused-import",
        r#"
== a.py
!import time
+import json
!import os.path as osp
+def f():
+    """Takes some time to run."""
+    return json
== src/a.rs
!use std::sync::atomic::AtomicBool;
+use std::io::Write;
"#,
    );
}
